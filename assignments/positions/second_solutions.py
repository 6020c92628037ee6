"""Other right answers to `positions`: float32 angles, complex numbers and loops."""

import math

import torch
import torch.nn.functional as F


def add_sinusoidal(x, start):
    _, T, H = x.shape
    frequencies = torch.exp(torch.arange(0, H, 2) * -(math.log(10000.0) / H))
    angles = torch.outer(torch.arange(T) + start, frequencies)
    table = torch.zeros(T, H)
    table[:, 0::2], table[:, 1::2] = angles.sin(), angles.cos()[:, : H // 2]
    return x + table


def rotate(x, start):
    T, K = x.shape[2:]
    angles = torch.outer(start + torch.arange(T), 1e-4 ** (torch.arange(0, K, 2) / K))
    pairs = torch.complex(x[..., ::2], x[..., 1::2])
    return torch.view_as_real(pairs * torch.exp(1j * angles)).flatten(3)


def multi_head_attention(x, W_q, W_k, W_v, W_o, heads, causal):
    total = 0
    matrices = (W.chunk(heads) for W in (W_q, W_k, W_v, W_o.T))
    for to_query, to_key, to_value, back in zip(*matrices, strict=True):
        scores = F.linear(x, to_query) @ F.linear(x, to_key).mT * len(to_key) ** -0.5
        scores = scores - 1e9 * causal * torch.ones_like(scores).triu(1)
        total = total + F.softmax(scores, -1) @ F.linear(x, to_value) @ back
    return total


def block(attention, x, gains, shifts, W_1, b_1, W_2, b_2):
    def network(u):
        a = F.linear(u, W_1, b_1)
        return F.linear(a * (1 + torch.erf(a / 2**0.5)) / 2, W_2, b_2)

    for part, gain, shift in zip((attention, network), gains, shifts, strict=True):
        variance, mean = torch.var_mean(x, -1, correction=0, keepdim=True)
        x = x + part((x - mean) * torch.rsqrt(variance + 1e-5) * gain + shift)
    return x


def cached_attention(turn, q, k, v, old_keys, old_values):
    keys = [] if old_keys is None else list(old_keys.split(1, 2))
    values = [] if old_values is None else list(old_values.split(1, 2))
    contexts = []
    for query, key, value in zip(*(x.split(1, 2) for x in (q, k, v)), strict=True):
        query = turn(query, len(keys)) / q.size(-1) ** 0.5
        keys.append(turn(key, len(keys)))
        values.append(value)
        weights = (query @ torch.cat(keys, 2).mT).softmax(-1)
        contexts.append(weights @ torch.cat(values, 2))
    return [torch.cat(parts, 2) for parts in (contexts, keys, values)]


def add_alibi(scores):
    _, heads, T, S = scores.shape

    def bias(j, back):
        return -back * 256 ** (-j / heads) if back >= 0 else -math.inf

    return scores + torch.tensor(
        [
            [[bias(j, m - s) for s in range(S)] for m in range(S - T, S)]
            for j in range(1, heads + 1)
        ]
    )


def grouped_attention(q, k, v, bias):
    by_group = k.shape[1], -1
    scores = torch.einsum("ngrtk,ngsk->ngrts", q.unflatten(1, by_group), k)
    weights = (scores.flatten(1, 2) * k.shape[-1] ** -0.5 + bias).softmax(-1)
    contexts = torch.einsum("ngrts,ngsd->ngrtd", weights.unflatten(1, by_group), v)
    return contexts.flatten(1, 2)


def gated_feed_forward(x, gain, W_gate, W_up, W_down):
    r = x * torch.rsqrt(x.norm(dim=-1, keepdim=True) ** 2 / len(gain) + 1e-5) * gain
    return F.linear(F.silu(F.linear(r, W_gate)) * F.linear(r, W_up), W_down) + x


def linear_attention(q, k, v, A, z):
    q, k = (torch.where(u > 0, u + 1, u.exp()) for u in (q, k))
    weights = (q @ k.mT).tril()
    totals = weights.sum(2, keepdim=True) + q @ z.unsqueeze(2)
    return (weights @ v + q @ A) / totals, A + k.mT @ v, z + k.sum(1)
