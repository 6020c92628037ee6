"""Second solutions to `nnlm`: one example at a time, and some in float32."""

import torch
import torch.nn.functional as F


def make_examples(sentences, size):
    padded = [[0] * size + sentence + [0] for sentence in sentences]
    rows = torch.cat([torch.LongTensor(s).unfold(0, size + 1, 1) for s in padded])
    return [rows[:, :-1], rows[:, -1]]


def window_vectors(contexts, phi, U, b):
    blocks = U.split(phi.shape[1], dim=1)
    total = b
    for ids, block in zip(contexts.T, blocks, strict=True):
        total = total + F.linear(F.embedding(ids, phi), block)
    return total.tanh()


def read_out(v, B, c):
    if v.ndim > 1:
        return torch.stack([read_out(row, B, c) for row in v])
    z = B @ v + c
    top = max(z.tolist())
    return z - top - torch.log(sum(torch.exp(logit - top) for logit in z))


@torch.no_grad()
def read_out_gradients(v, targets, B, c):
    d_v, d_B, d_c = (torch.zeros(x.shape) for x in (v, B, c))
    for n, target in enumerate(targets):
        error = F.log_softmax(B @ v[n] + c, dim=0).exp() - F.one_hot(target, len(c))
        d_v[n] = B.T @ error
        d_B += error.outer(v[n])
        d_c += error
    return [d / len(v) for d in (d_v, d_B, d_c)]


def window_gradients(contexts, phi, U, b, d_v):
    one_hot = F.one_hot(contexts, len(phi)).to(phi.dtype)
    x, blocks = one_hot @ phi, U.view(len(b), contexts.shape[1], -1)
    delta = d_v / torch.cosh(torch.einsum("nsd,hsd->nh", x, blocks) + b) ** 2
    d_phi = torch.einsum("nsw,nsd->wd", one_hot, (delta @ U).view_as(x))
    return d_phi, torch.einsum("nh,nsd->hsd", delta, x).flatten(1), sum(delta)


def descend(loss_of, weights, batches, rate):
    losses = []
    for batch in batches:
        weights = [torch.nn.Parameter(w) for w in weights]
        losses.append(loss_of(weights, batch))
        slopes = torch.autograd.grad(losses[-1], weights)
        weights = [w - rate * g for w, g in zip(weights, slopes, strict=True)]
    return tuple(weights), losses


def smoothed_loss(log_probs, targets, smoothing):
    plain = F.nll_loss(log_probs, targets, ignore_index=-1)
    rows = [row for row, target in zip(log_probs, targets, strict=True) if target >= 0]
    return plain + smoothing * (-sum(row.mean() for row in rows) / len(rows) - plain)


def class_log_probs(class_logits, word_logits, classes, targets):
    result = torch.empty(len(targets))
    for n, word in enumerate(targets):
        k = classes[word]
        of_word = word_logits[n, word] - word_logits[n][classes == k].logsumexp(0)
        result[n] = of_word - F.cross_entropy(class_logits[n], k)
    return result


def nce_loss(v, targets, noise, q, B, c):
    odds = F.linear(v, B, c) - q.log() - torch.tensor(float(len(noise))).log()
    real = odds.gather(1, targets[:, None])
    return (F.softplus(-real).sum() + F.softplus(odds[:, noise]).sum()) / len(v)
