# Writes the values that test_against_r.py compares with. Run it from this folder:
#   Rscript reference.R ../../../../shared
suppressMessages({library(edgeR); library(survival); library(metafor)})
save <- function(table, name) write.csv(table, gzfile(file.path("reference", paste0(name, ".csv.gz"))))
results <- list()
keep <- function(case, features, ...) {
  results[[case]] <<- data.frame(case, feature = features, lapply(list(...), signif, 11))
}
moderated <- function(case, fit, coef, rows = TRUE) {
  top <- topTable(eBayes(fit), coef, Inf, sort.by = "none", confint = TRUE)[rows, ]
  with(top, keep(case, rownames(top), effect = logFC, low = CI.L, high = CI.R, statistic = t,
                 p_value = P.Value, fdr = adj.P.Val))
}

set.seed(1)
n <- 24; p <- 40
s <- data.frame(row.names = paste0("s", 1:n), class = rep(c("control", "treated"), n / 2),
  kind = rep(c("a", "b", "c"), n / 3), patient = paste0("p", rep(1:(n / 2), each = 2)),
  study = rep(c("x", "y"), c(10, 14)), age = round(rnorm(n, 60, 9)), dose = round(rexp(n), 2),
  time = sample(12, n, TRUE), event = rbinom(n, 1, 0.8))
shift <- outer(c(1.5, -1, 1, 2, rep(0, p - 4)), s$class == "treated")
x <- round(8 + shift + matrix(rnorm(n * p), p) * sqrt(4 / rchisq(p, 4)) + outer(rnorm(p), s$age / 20), 2)
counts <- matrix(rnbinom(n * p, mu = outer(2^runif(p, 4, 11), runif(n, 0.5, 2)) * 2^shift, size = 6), p)
dimnames(x) <- dimnames(counts) <- list(paste0("g", 1:p), rownames(s))
gaps <- replace(x, sample(n * p, n * p / 10), NA)
save(s, "samples"); save(t(x), "logs"); save(t(gaps), "gaps"); save(t(counts), "counts")

moderated("covariate", lmFit(x, model.matrix(~ class + age + study, s)), 2)
moderated("paired", lmFit(x, model.matrix(~ class + patient, s)), 2)
moderated("gaps", lmFit(gaps, model.matrix(~ class + age, s)), 2)
moderated("paired gaps", suppressWarnings(lmFit(gaps, model.matrix(~ patient + class, s))), "classtreated")
moderated("slope", lmFit(x, model.matrix(~ dose + age, s)), 2)
voomed <- function(counts, design) voom(calcNormFactors(DGEList(counts)), design)
moderated("voom", lmFit(voomed(counts, model.matrix(~ class + age, s))), 2)
moderated("paired voom", lmFit(voomed(counts, model.matrix(~ class + patient, s))), 2)

fit <- lmFit(x, model.matrix(~ kind + age, s))
with(topTable(eBayes(fit), 2:3, Inf, sort.by = "none"),
     keep("classes", rownames(x), statistic = F, p_value = P.Value, fdr = adj.P.Val))
moderated("c vs b", contrasts.fit(fit, c(0, -1, 1, 0)), 1)

cox <- t(apply(gaps, 1, function(g) {
  control <- coxph.control(eps = 1e-11)
  full <- coxph(Surv(time, event) ~ g + age + strata(study), s, control = control)
  null <- coxph(Surv(time, event) ~ age + strata(study), s[!is.na(g), ], control = control)
  c(coef(full)[1], confint(full)[1, ], pchisq(2 * (full$loglik[2] - null$loglik[2]), 1, lower.tail = FALSE))
}))
keep("cox", rownames(x), effect = cox[, 1], low = cox[, 2], high = cox[, 3], p_value = cox[, 4])

each <- lapply(split(1:n, s$study), function(i) eBayes(lmFit(x[, i], model.matrix(~ class + age, s[i, ]))))
y <- sapply(each, function(f) f$coefficients[, 2]); v <- (y / sapply(each, function(f) f$t[, 2]))^2
m <- t(sapply(1:p, function(j) with(rma(y[j, ], v[j, ], control = list(threshold = 1e-12)),
                                    c(b, ci.lb, ci.ub, pval, tau2, I2 / 100, QEp))))
keep("studies", rownames(x), summary_effect = m[, 1], summary_low = m[, 2], summary_high = m[, 3],
     summary_p_value = m[, 4], tau2 = m[, 5], i2 = m[, 6], heterogeneity_p_value = m[, 7])

sets <- list(first = 1:6, middle = 10:25, last = 31:40)
with(camera(x, sets, model.matrix(~ class + age, s), 2, inter.gene.cor = NA, sort = FALSE),
     keep("camera", names(sets), correlation = Correlation))

# Real cohorts: every 100th feature. The genes are those with 10 reads, scaled to the median
# library, in a tenth of the samples.
load <- function(...) read.csv(file.path(commandArgs(TRUE)[1], "data", ...), row.names = 1, check.names = FALSE)
counts <- as.matrix(load("pickrell", "counts.csv.gz")); s <- load("pickrell", "samples.csv")
sizes <- colSums(counts)
counts <- counts[colSums(t(counts) >= 10 * sizes / median(sizes)) >= 0.1 * ncol(counts), ]
fit <- lmFit(voomed(counts, model.matrix(~ sex + study, s)))
moderated("pickrell", fit, 2, c(order(eBayes(fit)$p.value[, 2])[1:10], seq(1, nrow(counts), 100)))
s <- load("colon", "samples.csv")
fit <- lmFit(log2(t(load("colon", "expression.csv.gz"))), model.matrix(~ class + factor(patient), s))
moderated("colon", fit, 2, seq(1, 2000, 100))

columns <- unique(unlist(lapply(results, names)))
all <- do.call(rbind, lapply(results, function(r) { r[setdiff(columns, names(r))] <- NA; r[columns] }))
save(`rownames<-`(all, NULL), "results")
