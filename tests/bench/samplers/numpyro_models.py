"""The Stan programs again for NumPyro, with the same names, data and order of parameters."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace as Data
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from numpyro import factor, handlers, sample
from numpyro.distributions import constraints
from numpyro.infer import NUTS, init_to_uniform

from .problem import Problem

jax.config.update("jax_enable_x64", True)
WARMUP = 1000


def flat(name: str, support: Any = constraints.real, shape: tuple[int, ...] = ()) -> Any:
    return sample(name, dist.ImproperUniform(support, (), shape))


def normal(name: str, sd: Any, size: int) -> Any:
    return sample(name, dist.Normal(0, sd).expand([size]))


def regression(d: Data) -> None:
    beta, sigma = flat("beta", shape=(d.terms,)), flat("sigma", constraints.positive)
    squares = d.fit_squares + jnp.sum((d.root @ beta - d.rotated_y) ** 2)
    factor("y", -0.5 * squares / sigma**2 - d.rows * jnp.log(sigma))
    if d.normal_terms:
        factor("slopes", dist.Normal(d.prior_mean, d.prior_sd).log_prob(beta[: d.normal_terms]))
    if d.student_intercept:
        factor("intercept", dist.StudentT(3, 8, 10).log_prob(beta[-1]))
    if d.sigma_freedom:
        factor("scale", dist.StudentT(d.sigma_freedom, 0, d.sigma_scale).log_prob(sigma))
    elif d.sigma_scale:
        factor("scale", dist.Normal(0, d.sigma_scale).log_prob(sigma))


def eight_schools(d: Data) -> None:
    z, mu = normal("z", 1, 8), sample("mu", dist.Normal(0, 5))
    tau = sample("tau", dist.HalfCauchy(5))
    sample("y", dist.Normal(mu + tau * z, d.sigma), obs=d.y)


def recursion(first: Any, persistence: Any, shocks: Any) -> Any:
    """The series that starts at `first` and then is persistence * previous + shock."""
    _, rest = jax.lax.scan(lambda last, shock: (persistence * last + shock,) * 2, first, shocks)
    return jnp.append(first, rest)


def garch(d: Data) -> None:
    mu, alpha0 = flat("mu"), flat("alpha0", constraints.positive)
    alpha1 = flat("alpha1", constraints.unit_interval)
    beta1 = sample("beta1", dist.Uniform(0, 1 - alpha1))
    factor("flat_prior", jnp.log1p(-alpha1))
    variances = recursion(0.25, beta1, alpha0 + alpha1 * (d.y[:-1] - mu) ** 2)
    sample("y", dist.Normal(mu, jnp.sqrt(variances)), obs=d.y)


def mixture(d: Data) -> None:
    mu = flat("mu", constraints.ordered_vector, (2,))
    sigma = sample("sigma", dist.HalfNormal(2).expand([2]))
    theta = sample("theta", dist.Beta(5, 5))
    first, second = (dist.Normal(mu[k], sigma[k]).log_prob(d.y) for k in range(2))
    factor("y", jnp.logaddexp(first + jnp.log(theta), second + jnp.log1p(-theta)))
    factor("means", dist.Normal(0, 2).log_prob(mu))


def logistic(d: Data) -> None:
    alpha, beta = normal("alpha", 10, 1), normal("beta", 2.5, d.terms)
    sample("y", dist.Bernoulli(logits=alpha + d.x @ beta), obs=d.y)


def multilevel(d: Data) -> None:
    mu, tau = normal("mu", 10, 2), sample("tau", dist.HalfNormal(1).expand([2]))
    sigma = sample("sigma", dist.HalfNormal(1))
    intercept = mu[0] + tau[0] * normal("z_intercept", 1, d.groups)
    slope = mu[1] + tau[1] * normal("z_slope", 1, d.groups)
    sample("y", dist.Normal(intercept[d.group - 1] + slope[d.group - 1] * d.x, sigma), obs=d.y)


def volatility(d: Data) -> None:
    mu, phi = sample("mu", dist.Normal(0, 5)), sample("phi", dist.Beta(10, 2))
    shocks = sample("sigma", dist.HalfNormal(1)) * normal("shock", 1, d.rows)
    level = recursion(shocks[0] / jnp.sqrt(1 - phi**2), phi, shocks[1:])
    sample("y", dist.Normal(0, jnp.exp(0.5 * (mu + level))), obs=d.y)


def imputation(d: Data) -> None:
    p = sample("p", dist.Beta(1, 10).expand([d.groups]))
    normal("z", 1, d.latents)
    factor("y", d.events * jnp.log(p) + (d.exposure - d.events) * jnp.log1p(-p))


def pooled_effects(level_events: Any) -> tuple[Any, Any]:
    """Each level's effect, and their weighted mean."""
    tau, z = flat("tau", constraints.positive), flat("z", shape=level_events.shape)
    shares, shrinkage = level_events / level_events.sum(), 1 / (1 + level_events * tau**2)
    y = tau * jnp.sqrt(shrinkage) * z
    r, mean_y = shares @ shrinkage, shares @ y
    slack, loose = 1 / jnp.sqrt(1 + (tau / 2.5) ** 2 / len(z)), mean_y / jnp.sqrt(r)
    u = y + (1 - shrinkage) * mean_y / (r + jnp.sqrt(r)) + (slack - 1) * loose
    factor("levels", 0.5 * (jnp.log(shrinkage) - (u / tau) ** 2))
    factor("spread", dist.StudentT(4).log_prob(tau) + jnp.log(slack / jnp.sqrt(r)))
    return u, slack * loose


def hazards(d: Data) -> None:
    alpha, beta = flat("alpha", shape=(d.pieces,)), normal("beta", 2.5, d.terms)
    eta = d.x @ beta
    if d.levels:
        u, mean_effect = pooled_effects(d.level_events)
        alpha, eta = alpha - mean_effect, eta + u[d.level - 1]
    eta += alpha[d.piece - 1] if d.pieces > 1 else alpha
    factor("y", d.events * eta - d.exposure * (jax.nn.softplus(eta) if d.daily else jnp.exp(eta)))
    factor("level", dist.Normal(d.crude_level, 2.5).log_prob(d.piece_weights @ alpha))
    factor("steps", dist.StudentT(4, 0, d.step_scales).log_prob(jnp.diff(alpha)))


def compile_chain(problem: Problem, dense: bool, length: int) -> Callable[[int], Any]:
    """A whole chain as one compiled function, so that neither tracing nor Python is timed."""
    model = partial(globals()[problem.program], Data(**problem.data))
    starts = handlers.trace(handlers.substitute(handlers.seed(model, 0), None, init_to_uniform))
    order = [name for name, site in starts.get_trace().items() if not site["is_observed"]]

    def chain(seed: int) -> Any:
        kernel = NUTS(model, dense_mass=dense)

        def step(state: Any, _: None) -> Any:
            state = kernel.sample(state, (), {})
            return state, (state.z, state.num_steps, state.diverging)

        first = kernel.init(jax.random.PRNGKey(seed), WARMUP, None, (), {})
        _, (z, steps, diverging) = jax.lax.scan(step, first, length=WARMUP + length)
        sites = jax.vmap(kernel.postprocess_fn((), {}))(jax.tree.map(lambda x: x[WARMUP:], z))
        values = jnp.hstack([sites[name].reshape(length, -1) for name in order])
        return values, steps.sum(), diverging[WARMUP:].sum()

    compiled = jax.jit(chain).lower(0).compile()
    return lambda seed: [np.asarray(part) for part in compiled(seed)]
