# Usage: families.R fit FILE BASELINE, to time flexsurv from a data frame to an estimate with
# simulated intervals of the curve; families.R robust FILE, for the effects and robust errors of
# each weighted sample in it; or families.R export FOLDER, to write R's data sets.
suppressPackageStartupMessages(library(flexsurv))
arguments <- commandArgs(trailingOnly = TRUE)

fit <- function(rows, baseline) {
  formula <- Surv(time, event) ~ hormon + age + nodes
  rows$time <- rows$time / 365.25 # Its optimiser stalls on a Gompertz shape per day.
  run <- function() {
    model <- switch(baseline,
      spline = flexsurvspline(formula, rows, k = 4),
      flexsurvreg(formula, data = rows, dist = switch(baseline,
        exponential = "exp", lognormal = "lnorm", loglogistic = "llogis", baseline
      ))
    )
    summary(model, t = 1:5)
  }
  seconds <- replicate(5, sum(system.time(run())[c("user.self", "sys.self")]))
  cat("seconds", median(seconds), "\n")
}

robust <- function(samples) {
  for (rows in split(samples, samples$run)) {
    model <- coxph(Surv(time, event) ~ x0 + x1 + x2 + x3 + x4, rows, weights = weight, robust = TRUE)
    cat(coef(model), sqrt(diag(vcov(model))), "\n")
  }
}

export <- function(folder) {
  data(list = c("bfeed", "bmt", "hodg", "kidtran", "larynx", "std", "tongue"), package = "KMsurv")
  data(reliability, package = "survival")
  columns <- alist(
    bfeed = list(duration, delta, smoke, yschool), bmt = list(t2, d3),
    capacitor = list(time, status, temperature, voltage),
    flchain = list(futime, death, age, sex == "M"), gbsg = list(rfstime, status, hormon, age, nodes),
    genfan = list(hours, status), hodg = list(time, delta, gtype),
    ifluid = list(time, time > 0, log(voltage)), imotor = list(time, status, 1000 / (temp + 273.15)),
    kidney = list(time, status, age, sex), kidtran = list(time, delta, age, gender),
    larynx = list(time, delta, age, stage), lung = list(time, status == 2, age, sex, ph.ecog),
    mgus2 = list(futime, death, age, sex == "M"), myeloid = list(futime, death, trt == "B"),
    nwtco = list(edrel, rel, histol, stage), ovarian = list(futime, fustat, age, rx),
    pbc = list(time, status == 2, age, log(bili)), rats = list(time, status, rx, sex == "m"),
    retinopathy = list(futime, status, trt, risk), rotterdam = list(rtime, recur, age, nodes),
    std = list(time, rinfct, age, yschool), tongue = list(time, delta, type),
    veteran = list(time, status, trt, karno, age)
  )
  for (name in names(columns)) {
    rows <- na.omit(data.frame(lapply(eval(columns[[name]], get(name)), as.numeric)))
    names(rows) <- c("time", "event", letters)[seq_along(rows)]
    write.csv(rows, file.path(folder, paste0(name, ".csv")), row.names = FALSE)
  }
}

switch(arguments[1],
  fit = fit(read.csv(arguments[2]), arguments[3]),
  robust = robust(read.csv(arguments[2])),
  export = export(arguments[2])
)
