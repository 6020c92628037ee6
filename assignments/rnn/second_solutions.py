"""Second solutions to `rnn`: column vectors, other orders of work, some float32."""

import itertools

import torch
import torch.nn.functional as F


def elman_step(x, h, W, U, b):
    return F.linear(torch.hstack([x, h]), torch.hstack([W, U]), b).tanh()


def unroll_in_spans(step, x, state, span):
    result = torch.empty(*x.shape[:2], state.shape[1])
    for start in range(0, x.shape[1], span):
        state = state.data.clone()
        for offset, x_m in enumerate(x[:, start : start + span].unbind(1)):
            result[:, start + offset] = state = step(x_m, state)
    return result


@torch.no_grad()
def bptt(x, h_0, h, direct, W, U, span):
    """Follows each step's own gradient back to the start of its span."""
    delta = torch.zeros_like(h)
    for m, gradient in enumerate(direct):
        for k in range(m, m // span * span - 1, -1):
            gradient = gradient - gradient * h[k] * h[k]
            delta[k] += gradient
            gradient = gradient @ U
    before = torch.vstack([h_0, h])[:-1]
    return [delta @ W, delta.T @ x, delta.T @ before, sum(delta)]


def clip(gradients, limit):
    norm = torch.linalg.vector_norm(torch.stack([g.norm() for g in gradients]))
    if norm <= limit:
        return gradients
    return tuple(limit * g / (norm + 1e-6) for g in gradients)


def lstm_step(x, h, c, W, U, b):
    a = (W @ x.T + U @ h.T + b[:, None]).view(4, -1, len(x))
    gates = 1 / (1 + torch.exp(-a))
    memory = gates[1] * c.T + gates[0] * torch.tanh(a[2])
    return [(gates[3] * torch.tanh(memory)).T, memory.T]


def adam_step(g, a, s, t, rate, keep_a, keep_s, eps):
    a, s = torch.lerp(g, a, keep_a), torch.lerp(g * g, s, keep_s)
    root = (1 - keep_s**t) ** 0.5
    return rate * root / (keep_a**t - 1) * a / (s**0.5 + eps * root), a, s


def original_gru_step(x, h, W, U, b):
    H, inputs = h.shape[1], F.linear(x, W, b)
    gates = torch.sigmoid(inputs[:, :-H] + F.linear(h, U[:-H]))
    candidate = torch.tanh(inputs[:, -H:] + F.linear(gates[:, :H] * h, U[-H:]))
    return torch.lerp(candidate, h, gates[:, H:])


def lstm_backward(x, h, c, W, U, b, d_new_h, d_new_c):
    d_h, d_c, d_U = torch.zeros(h.shape), torch.zeros(c.shape), torch.zeros(U.shape)
    for n in range(len(x)):
        a = (W @ x[n] + U @ h[n] + b).view(4, -1)
        values, slopes = a.sigmoid(), a.sigmoid() * (-a).sigmoid()
        values[2], slopes[2] = a[2].tanh(), a[2].cosh() ** -2
        i, f, g, o = values
        memory = f * c[n] + i * g
        up = d_new_c[n] + d_new_h[n] * o / memory.cosh() ** 2
        partners = [up * g, up * c[n], up * i, d_new_h[n] * memory.tanh()]
        delta = (torch.stack(partners) * slopes).flatten()
        d_h[n], d_c[n] = U.T @ delta, f * up
        d_U += delta.outer(h[n])
    return d_h, d_c, d_U


def rtrl_step(P, h_before, h, U):
    result = torch.zeros(P.shape)
    for i, j in itertools.product(range(len(h)), repeat=2):
        d_a = U @ P[:, i, j]
        d_a[i] += h_before[j]
        result[:, i, j] = torch.diag(1 - h * h) @ d_a
    return result
