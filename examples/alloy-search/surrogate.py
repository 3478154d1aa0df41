"""A Gaussian process of formation energy over composition, and the policies that choose by it."""

from typing import Literal

import numpy as np
from compositions import ALLOYS, PURE, fractions_of
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel

from flowscope import Agent

Policy = Literal["random", "greedy", "ucb"]

#: Fixed, since a dozen points are too few to fit it: 100 meV of variation, over most of the range of a fraction.
KERNEL = ConstantKernel(100.0**2) * RBF(0.7)
#: About the scatter between arrangements of one composition.
NOISE_MEV = 3.0
#: How many standard deviations of optimism ucb has.
KAPPA = 2.0


class Surrogate(Agent):
    #: Formation energies by formula. Only these are recorded: the model is fitted from them.
    state: dict[str, float]

    def __init__(self) -> None:
        self.state = dict.fromkeys(PURE, 0.0)

    def on_startup(self) -> None:
        self._model = _fit(self.state)

    def learn(self, energies: dict[str, float]) -> None:
        self.state |= energies
        self._model = _fit(self.state)

    def suggest(self, policy: Policy, count: int, seed: int) -> list[str]:
        """Untried alloys. Until one has been tried they are random, so a seed starts every policy alike."""
        shuffled = [ALLOYS[index] for index in np.random.default_rng(seed).permutation(len(ALLOYS))]
        untried = [formula for formula in shuffled if formula not in self.state]
        if policy == "random" or len(untried) == len(ALLOYS):
            return untried[:count]
        kappa = KAPPA if policy == "ucb" else 0.0
        model = self._model
        chosen: dict[str, float] = {}
        for _ in range(count):
            mean, deviation = model.predict([fractions_of(formula) for formula in untried], return_std=True)
            # Rounded, so that the seed breaks a tie, and not the last digit of a machine's arithmetic.
            index = int(np.argmin(np.round(mean - kappa * deviation, 6)))
            chosen[untried.pop(index)] = mean[index]
            # Believing the prediction removes the uncertainty there, which spreads out the batch.
            model = _fit(self.state | chosen)
        return list(chosen)


def _fit(energies: dict[str, float]) -> GaussianProcessRegressor:
    # The pure metals are zero by definition.
    variances = np.array([1e-6 if formula in PURE else NOISE_MEV**2 for formula in energies])
    model = GaussianProcessRegressor(KERNEL, alpha=variances, optimizer=None)
    return model.fit([fractions_of(formula) for formula in energies], list(energies.values()))
