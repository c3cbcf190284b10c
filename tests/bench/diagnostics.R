# The R side of diagnostics.py: the same arguments and result as diagnostics.c.
words <- commandArgs(trailingOnly = TRUE)
shape <- as.integer(words[c(4, 3, 5)])
values <- array(readBin(words[2], "double", prod(shape)), shape)

summarise <- function() {
  suppressMessages(library(posterior))
  summarise_draws(
    as_draws_array(values), mean, sd, ~ quantile2(.x, c(0.05, 0.5, 0.95)),
    mcse_mean, ess_bulk, ess_tail, rhat
  )
}

score <- function() {
  r_eff <- loo::relative_eff(exp(values), cores = 1)
  result <- loo::loo(values, r_eff = r_eff, cores = 1)
  pointwise <- result$pointwise[, c("elpd_loo", "p_loo")]
  data.frame(pointwise, pareto_k = result$diagnostics$pareto_k, r_eff)
}

run <- if (words[1] == "loo") score else summarise
seconds <- Inf
for (attempt in 1:2) { # The first loads the packages.
  start <- Sys.time()
  result <- suppressWarnings(run())
  seconds <- min(seconds, as.numeric(Sys.time() - start, units = "secs"))
}
write.csv(lapply(result, unclass), words[6], row.names = FALSE)
cat("one_thread", seconds, "\n")
