# Times coxph or survreg on a file of many_rows.c, from a data frame in memory to the estimates.
library(survival)
arguments <- commandArgs(trailingOnly = TRUE)
first <- read.csv(arguments[1], nrows = 100, stringsAsFactors = TRUE)
rows <- read.csv(arguments[1], colClasses = ifelse(sapply(first, is.factor), "factor", "numeric"))
formula <- reformulate(setdiff(names(rows), c("time", "outcome")), "Surv(time, outcome == 'ended')")
invisible(loadNamespace("Matrix"))
for (name in arguments[-1]) {
  times <- system.time(
    fit <- if (name == "coxph") coxph(formula, rows) else survreg(formula, rows, dist = name)
  )
  cat(sprintf("%s %.9g\n", name, times[["user.self"]] + times[["sys.self"]]))
  cat(sprintf("%s_x1 %.9g\n", name, coef(fit)[["x1"]]))
  cat(sprintf("%s_x1_sd %.9g\n", name, sqrt(vcov(fit)["x1", "x1"])))
}
