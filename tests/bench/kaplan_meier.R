# Times survfit on a file, from a loaded data frame to the curves with their errors.
library(survival)
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[1], colClasses = c(rep("numeric", 3), "factor"))
formula <- switch(arguments[2],
  plain = Surv(time, outcome) ~ group,
  entry = Surv(entry, time, outcome) ~ group,
  competing = Surv(time, factor(outcome)) ~ group
)
seconds <- Inf
for (i in 1:2) {
  seconds <- min(seconds, system.time(fit <- survfit(formula, rows))[["elapsed"]])
}
at <- which(fit$time > 30)[1] - 1
competing <- arguments[2] == "competing"
value <- if (competing) fit$pstate[at, 2] else fit$surv[at]
se <- if (competing) fit$std.err[at, 2] else fit$std.err[at] * value
cat(sprintf("seconds %.9g\nvalue %.9g\nse %.9g\n", seconds, value, se))
