# Writes trial.csv, which is simulated, and expected.csv, R's answers for it. Run in this folder.
library(survival)
set.seed(1)
n <- 404
d <- data.frame(arm = sample(3, n, TRUE), x = round(rnorm(n), 2), late = rbinom(n, 1, 0.5),
                site = sample(2, n, TRUE), w = sample(c(1, 1, 2, 6), n, TRUE))
wait <- 200 * (rexp(n) / exp(0.5 * d$x - 0.4 * (d$arm == 2) + 0.5 * d$site))^(1 / (1 + 0.6 * d$late))
limit <- runif(n, 20, 400)
d$time <- round(pmin(wait, limit), 1) + 0.1
d$status <- as.integer(wait <= limit)
visit <- sample(c(30, 45, 70), n, TRUE)
d$lower <- visit * floor(d$time / visit)
d$upper <- ifelse(d$status == 1, d$lower + visit, NA)
d$chain <- round(rt(n, 3) / 4 + arima.sim(list(ar = 0.6), n) + rep(c(0, 0, 0, 0.5), each = n / 4), 3)
d$loglik <- round(-0.6 * rexp(n), 4)
write.csv(d, "trial.csv", row.names = FALSE, quote = FALSE, na = "")

rows <- function(analysis, values, se = NA) {
  data.frame(name = paste(analysis, names(values)), value = signif(values, 12), se = signif(se, 6))
}
effects <- function(analysis, fit, terms = c("x", "factor(arm)2")) {
  rows(analysis, setNames(coef(fit)[terms], c("x", "arm=2")), sqrt(diag(vcov(fit)))[terms])
}
model <- Surv(time, status) ~ x + factor(arm)
intervals <- Surv(ifelse(lower > 0, lower, NA), upper, type = "interval2") ~ x + factor(arm)
known <- d[d$lower > 0 | d$status == 1, ]
medians <- quantile(survfit(Surv(time, status) ~ 1, d), 0.5)
chains <- matrix(d$chain, ncol = 4)
scores <- suppressWarnings(loo::loo(matrix(d$loglik), r_eff = 1))
# Turnbull's estimate, by plain EM over every visit.
ends <- sort(unique(c(d$lower, d$upper, Inf)))
holds <- outer(d$lower, ends, "<") & outer(ifelse(is.na(d$upper), Inf, d$upper), ends, ">=")
mass <- rep(1 / length(ends), length(ends))
for (i in 1:50000) mass <- mass * colMeans(holds / drop(holds %*% mass))

write.csv(rbind(
  effects("cox", coxph(model, d)),
  effects("strata", coxph(update(model, ~ . + strata(site)), d)),
  effects("weights", coxph(model, d, weights = w / mean(w), robust = TRUE)),
  effects("weibull", survreg(model, d)),
  effects("lognormal", survreg(model, d, dist = "lognormal")),
  effects("loglogistic", survreg(model, d, dist = "loglogistic")),
  effects("gompertz", flexsurv::flexsurvreg(model, data = transform(d, time = time / 100), dist = "gompertz")),
  effects("intervals", survreg(intervals, known)),
  rows("zph", cox.zph(coxph(Surv(time, status) ~ x + late, d))$table[1:2, "p"]),
  rows("log_rank", with(survdiff(Surv(time, status) ~ arm, d), c(chi_square = chisq, p_value = pvalue, expected = exp[1]))),
  rows("km", c(median = medians$quantile[[1]], median_lower = medians$lower[[1]], median_upper = medians$upper[[1]])),
  rows("turnbull", sapply(c(`45` = 45, `90` = 90, `210` = 210), function(t) sum(mass[ends > t]))),
  rows("draws", sapply(c("rhat", "ess_bulk", "ess_tail", "mcse_mean"), function(f) getExportedValue("posterior", f)(chains))),
  rows("loo", c(scores$pointwise[1, c("elpd_loo", "p_loo")], pareto_k = scores$diagnostics$pareto_k))
), "expected.csv", row.names = FALSE, quote = FALSE, na = "")
