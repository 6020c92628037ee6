"""Other right answers to `attention`: einsum, and loops over unpadded sentences."""

import torch
import torch.nn.functional as F


def scaled_dot_scores(queries, keys):
    return torch.einsum("nth,nsh->nts", queries * keys.size(-1) ** -0.5, keys)


def multiplicative_scores(queries, keys, theta):
    return torch.einsum("nth,hd,nsd->nts", queries, theta, keys)


def two_layer_scores(queries, keys, theta, v):
    scores = queries.new_zeros(*queries.shape[:2], keys.shape[1])
    for t in range(queries.shape[1]):
        for s in range(keys.shape[1]):
            joined = torch.hstack([queries[:, t], keys[:, s]])
            scores[:, t, s] = (F.linear(joined, theta).tanh() * v).sum(1)
    return scores


def attend(scores, values, mask):
    mask = mask.expand_as(scores)
    top = torch.where(mask, scores, scores.min()).amax(-1, keepdim=True).detach()
    powers = torch.where(mask, scores - top, -torch.inf).exp()
    weights = powers / (powers.sum(-1, keepdim=True) + 1e-12)
    return [torch.bmm(weights, values), weights]


def attentional_log_probs(h, source, lengths, theta_c, B, b):
    for_h, for_context = theta_c.chunk(2, dim=1)
    rows = []
    for states, encoded, length in zip(h, source, lengths.tolist(), strict=True):
        context = F.softmax(encoded[:length] @ states.T, dim=0).T @ encoded[:length]
        logits = F.linear((states @ for_h.T + context @ for_context.T).tanh(), B, b)
        rows.append(logits - logits.logsumexp(1, keepdim=True))
    return torch.stack(rows)


def cosine_scores(queries, keys, sharpness):
    a, b = (1 / (torch.linalg.norm(x, dim=-1) + 1e-8) for x in (queries, keys))
    return torch.einsum("nth,nsh,nt,ns->nts", queries, keys, a, b) * sharpness


def local_weights(scores, real, centres, radius):
    weights = torch.zeros_like(scores)
    for n, length in enumerate(real.sum(1).tolist()):
        for t, p in enumerate(centres[n]):
            window = [s for s in range(length) if abs(s - p.item()) <= radius]
            bell = (-2 * (torch.tensor(window) - p) ** 2 / radius**2).exp()
            weights[n, t, window] = scores[n, t, window].softmax(0) * bell
    return weights


def coverage_weights(scores, real, penalty):
    weights = scores[:, :0]
    for row in scores.unbind(1):
        alpha = (row - penalty * weights.sum(1) - 1e9 * ~real).softmax(-1)
        weights = torch.cat([weights, alpha[:, None]], 1)
    before = weights.cumsum(1) - weights
    return weights, torch.where(weights < before, weights, before).sum(-1)


def sparsemax(scores, real):
    kept = real[:, None].expand_as(scores)
    while True:
        tau = ((scores * kept).sum(-1, keepdim=True) - 1) / kept.sum(-1, keepdim=True)
        if not (kept & (scores <= tau)).any():
            return (scores - tau) * kept
        kept = kept & (scores > tau)
