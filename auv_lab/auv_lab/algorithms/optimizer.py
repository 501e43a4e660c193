"""torch's fused Adam, without `torch.optim.Optimizer`, whose import and hooks cost seconds a run."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adam import adam


class Adam(nn.Module):
    """Its moments are buffers, so they are saved with the learner that owns it."""

    def __init__(self, parameters: Iterable[Tensor]) -> None:
        super().__init__()
        self._trained = list(parameters)
        self._first = [torch.zeros_like(each) for each in self._trained]
        self._second = [torch.zeros_like(each) for each in self._trained]
        self._steps = [torch.zeros((), device=each.device) for each in self._trained]
        for index, buffer in enumerate([*self._first, *self._second, *self._steps]):
            self.register_buffer(f"state{index}", buffer)

    def descend(self, loss: Tensor, rate: float) -> None:
        gradients = [each.contiguous() for each in torch.autograd.grad(loss, self._trained)]
        with torch.no_grad():
            adam(
                self._trained, gradients, self._first, self._second, [], self._steps, fused=True,
                amsgrad=False, beta1=0.9, beta2=0.999, lr=rate, weight_decay=0.0, eps=1e-8, maximize=False,
            )  # fmt: skip
