"""torch's fused Adam, without `torch.optim.Optimizer`, whose import and hooks cost seconds a run."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.optim.adam import adam

# The defaults of Kingma and Ba (2015), and of torch.
_BETA1 = 0.9
_BETA2 = 0.999
_EPSILON = 1e-8


class AdamState(NamedTuple):
    """What Adam keeps for one parameter."""

    first_moment: Tensor
    second_moment: Tensor
    step_count: Tensor


class Adam:
    def __init__(self, parameters: Iterable[Tensor]) -> None:
        self._parameters = list(parameters)
        self._first_moments = [torch.zeros_like(parameter) for parameter in self._parameters]
        self._second_moments = [torch.zeros_like(parameter) for parameter in self._parameters]
        self._step_counts = [torch.zeros((), device=parameter.device) for parameter in self._parameters]

    def state_of(self, parameter: Tensor) -> AdamState:
        """The optimiser's own tensors, not copies."""
        index = next(index for index, candidate in enumerate(self._parameters) if candidate is parameter)
        return AdamState(self._first_moments[index], self._second_moments[index], self._step_counts[index])

    def step(self, loss: Tensor, learning_rate: float) -> None:
        """Differentiate `loss` with respect to this optimiser's parameters alone, and update them."""
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, self._parameters)]
        with torch.no_grad():
            adam(
                params=self._parameters,
                grads=gradients,
                exp_avgs=self._first_moments,
                exp_avg_sqs=self._second_moments,
                max_exp_avg_sqs=[],
                state_steps=self._step_counts,
                fused=True,
                amsgrad=False,
                beta1=_BETA1,
                beta2=_BETA2,
                lr=learning_rate,
                weight_decay=0.0,
                eps=_EPSILON,
                maximize=False,
            )
