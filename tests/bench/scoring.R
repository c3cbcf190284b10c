# Usage: Rscript scoring.R TRAINING ROWS. Seconds for each new row's survival at time 30.
library(survival)
arguments <- commandArgs(trailingOnly = TRUE)
training <- read.csv(arguments[1])
rows <- as.integer(arguments[2])
covariates <- names(training)[1:20]
new <- setNames(as.data.frame(matrix(rnorm(20 * rows), rows)), covariates)
formula <- reformulate(covariates, quote(Surv(time, outcome == 1)))
seconds <- function(work) min(replicate(3, system.time(work())[["elapsed"]])) / rows

# The fastest way from each fit: its linear predictor, and then a closed form.
weibull <- survreg(formula, training)
cat("weibull", seconds(function() {
  1 - psurvreg(30, predict(weibull, new, type = "lp"), weibull$scale)
}), "\n")
cox <- coxph(formula, training)
baseline <- summary(survfit(cox), times = 30)$surv
cat("cox", seconds(function() baseline^predict(cox, new, type = "risk")), "\n")
