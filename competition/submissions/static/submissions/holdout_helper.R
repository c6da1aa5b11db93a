# Holdout's helper for R. It needs httr and jsonlite.
#
#   data <- connect(address)     the competition's data$train and data$test
#   refit(fit_predict, k = 5)    run your method on the shared splits; it uses no attempt
#   submit(fit_predict, k = 5)   submit its predictions for test.csv, and refit it too

if (!exists(".holdout")) .holdout <- new.env()

# Work on the competition whose page is at this address.
connect <- function(address) {
  if (Sys.getenv("HOLDOUT_TOKEN") == "") {
    if (!interactive()) .stop("Set HOLDOUT_TOKEN in the console first: see the Starter code page.")
    Sys.setenv(HOLDOUT_TOKEN = readline("Your Holdout token: "))
  }
  .holdout$train <- .holdout$members <- .holdout$described <- NULL
  .holdout$page <- sub("/+$", "", address)
  .holdout$api <- sub("/c/[^/]*$", "/api/v1", .holdout$page)
  .holdout$path <- paste0("/competitions/", basename(.holdout$page))
  list2env(.get(paste0(.holdout$path, "/columns")), .holdout)
  data <- list(train = download("train.csv"), test = download("test.csv"))
  list2env(data, .holdout)
  invisible(data)
}

# One of the competition's tables, such as sample_submission.csv.
download <- function(name) {
  file <- tempfile()
  on.exit(unlink(file))
  writeBin(httr::content(.call("GET", paste0(.holdout$path, "/files/", name)), "raw"), file)
  # Read as text first, so that an id such as 007 and a class called NA stay as they are.
  table <- read.csv(file, colClasses = "character", na.strings = "", check.names = FALSE,
                    encoding = "UTF-8")
  known <- names(.holdout$kinds)  # read.csv changes a line break inside a name
  place <- match(names(table), gsub("\r\n?", "\n", known))
  names(table) <- ifelse(is.na(place), names(table), known[place])
  for (column in intersect(names(table), names(.holdout$kinds))) {
    text <- table[[column]]
    table[[column]] <- switch(.holdout$kinds[[column]], number = as.numeric(text), date = .dates(text), text)
  }
  for (outcome in .holdout$outcomes) {
    if (name == "train.csv" && length(outcome$classes)) {
      table[[outcome$name]] <- factor(table[[outcome$name]], .classes(outcome))
    }
  }
  table
}

# Where a row's file is on this computer, by the name that train or test gives it.
file_path <- function(name) {
  if (is.null(.holdout$members)) {
    folder <- tempfile()
    for (zip in .holdout$zips) {
      saved <- tempfile()
      .call("GET", paste0(.holdout$path, "/files/", zip), httr::write_disk(saved))
      unzip(saved, exdir = folder)
      unlink(saved)
    }
    paths <- list.files(folder, full.names = TRUE)
    bare <- sub("\\.\\w+(\\.gz)?$", "", basename(paths))  # an id names its file without the extension
    .holdout$members <- list2env(setNames(as.list(c(paths, paths)), c(bare, basename(paths))))
  }
  path <- .holdout$members[[name]]
  if (is.null(path)) .stop("No row has a file called '", name, "'.")
  path
}

# A row's file, as UTF-8 text.
read_text <- function(name) {
  lines <- readLines(file_path(name), warn = FALSE, skipNul = TRUE)
  paste(iconv(lines, "UTF-8", "UTF-8", sub = "?"), collapse = "\n")
}

# A row's file, as an image of the package magick.
read_picture <- function(name) magick::image_read(file_path(name))

.words <- function(name) {
  words <- strsplit(tolower(substr(read_text(name), 1, 1e5)), "(*UCP)[\\W_]+", perl = TRUE)[[1]]
  words[nzchar(words)]
}

.colors <- function(name) {
  picture <- tryCatch(read_picture(name), error = function(error) NULL)
  if (is.null(picture)) {
    writeLines(paste(name, "can't be read as a picture, so it counts as missing."))
    return(rep(NA_real_, 48))
  }
  on.exit(magick::image_destroy(picture))
  as.numeric(as.integer(magick::image_data(magick::image_scale(picture, "4x4!"), "rgb")))
}

# Each file is read once, however many splits it is in.
.file_numbers <- function(names) {
  if (is.null(.holdout$described)) {
    train <- .holdout$train[[.holdout$files_column]]
    some <- train[seq(1, length(train), 1 + length(train) %/% 1000)]
    if (mean(grepl("\\.(jpe?g|png|gif|webp|bmp|tiff?)$", sapply(some, file_path), TRUE)) > 0.5) {
      if (!requireNamespace("magick", quietly = TRUE)) .stop('Run install.packages("magick") first.')
      .holdout$describe <- .colors
    } else {
      counts <- table(unlist(lapply(some, function(name) unique(.words(name)))))
      common <- head(names(sort(-counts)), min(200, 1 + length(train) %/% 5))
      .holdout$describe <- function(name) log1p(tabulate(match(.words(name), common), length(common)))
    }
    .holdout$described <- new.env()
  }
  described <- .holdout$described
  for (name in setdiff(names, ls(described, sorted = FALSE))) described[[name]] <- .holdout$describe(name)
  table <- data.frame(do.call(rbind, unname(mget(names, described))))
  setNames(table, paste0(.holdout$files_column, ": ", seq_along(table)))
}

# Submit method(train, test, ...), then refit it, so that the two are linked.
# refits = FALSE only submits. test = "1997" predicts test_1997.csv instead.
# In place of a function you can give predictions that you have already made.
submit <- function(.method, ..., note = "", test = "", refits = TRUE) {
  name <- .name(substitute(.method))
  settings <- .settings(...)
  rows <- if (test == "") .holdout$test else download(paste0("test_", test, ".csv"))
  table <- if (is.function(.method)) {
    .run(.method, name, .holdout$train, rows, settings, "on all the training rows")
  } else {
    .as_table(.method, rows)
  }
  fields <- .fields(if (note == "") name else note, settings)
  result <- .send("submission", table, c(fields, test = as.character(test)))
  if (length(result)) {
    parts <- c(if (test == "") "public" else paste0("test_", test, ".csv"), "private")
    .report("Submission", result, setNames(result[c("public", "private")], parts), "submit")
  }
  if (refits && is.function(.method) && test == "" && !length(result$problems)) {
    .refit(.method, name, settings, c(fields, submission = as.character(result$id)))
  }
  invisible()
}

# Run method(train, test, ...) on each shared split, and print its score.
refit <- function(.method, ..., note = "") {
  if (!is.function(.method)) .stop("Give refit the function itself, as in refit(fit_predict, k = 5).")
  name <- .name(substitute(.method))
  settings <- .settings(...)
  if (!.refit(.method, name, settings, .fields(if (note == "") name else note, settings))) {
    writeLines("This competition has refits turned off. Use submit(...) instead.")
  }
  invisible()
}

# Both tables with numbers alone, by rules that are learned from train: a list of train and test.
# Numbers and dates are standardized, and a missing one becomes the mean.
# Each of the 30 commonest categories but the first gets a 0/1 column, if it is in two rows.
# A row's picture becomes the colors of a 4 by 4 grid, and its text counts of common words.
as_numbers <- function(train, test) {
  both <- rbind(train, test)
  files <- names(both) %in% .holdout$files_column
  if (any(files)) both <- cbind(both[!files], .file_numbers(both[[which(files)]]))
  known <- seq_len(nrow(train))
  columns <- list()
  for (name in names(both)) {
    values <- both[[name]]
    if (is.character(values) || is.factor(values)) {
      values <- replace(as.character(values), is.na(values), "")
      counts <- -head(sort(-table(values[known])), 30)
      common <- if (sum(counts > 1) > 1) names(counts)[counts > 1][-1] else names(counts)[1]
      for (level in common) columns[[paste(name, level)]] <- as.numeric(values == level)
    } else {
      values <- as.numeric(values)
      values <- (values - mean(values[known], na.rm = TRUE)) / sd(values[known], na.rm = TRUE)
      columns[[name]] <- replace(values, !is.finite(values), 0)
    }
  }
  names(columns) <- make.names(c("y", substr(names(columns), 1, 60)), unique = TRUE)[-1]  # y stays free
  x <- data.frame(columns)
  list(train = x[known, , drop = FALSE], test = data.frame(x[-known, , drop = FALSE], row.names = NULL))
}

# Labels for the rows of `chances`, with rare classes favored as much as scores best in training.
# `known` has the training rows' chances, and both have a named column for each class.
# For "f1", `classes` starts with the class to find. For "quadratic_kappa" they are in order.
best_labels <- function(known, y, chances, score, classes) {
  y <- factor(y, classes)
  boost <- length(y) / pmax(c(table(y)), 1)
  if (score == "f1") boost[-1] <- 1
  labels_of <- function(p, power) classes[max.col(sweep(p[, classes], 2, boost^power, "*"), "first")]
  score_at <- function(power) {  # by expected counts, which are steadier than actual ones
    .label_score(score, prop.table(crossprod(as.matrix(known[, classes]), outer(labels_of(known, power), classes, "=="))))
  }
  powers <- seq(0, 2, 0.1)  # 0 picks the likeliest class
  labels_of(chances, powers[which.max(sapply(powers, score_at))])
}

# From the share of rows with each actual class (down) and each answer (across).
.label_score <- function(name, shares) {
  right <- diag(shares)
  actual <- rowSums(shares)
  said <- colSums(shares)
  tiny <- 1e-15
  f1 <- 2 * right / (actual + said + tiny)
  apart <- (row(shares) - col(shares))^2
  switch(name,
    f1 = f1[[1]],
    macro_f1 = mean(f1),
    balanced_accuracy = mean(right / (actual + tiny)),
    mcc = sum(right - actual * said) / sqrt(abs((1 - sum(actual^2)) * (1 - sum(said^2))) + tiny),
    quadratic_kappa = 1 - sum(apart * shares) / (sum(apart * outer(actual, said)) + tiny)
  )
}

.stop <- function(...) stop(errorCondition(paste0(...), class = "holdout_error"))
.name <- function(expression) if (is.name(expression)) as.character(expression) else ""
.classes <- function(outcome) vapply(outcome$classes, format, "", scientific = FALSE)
.get <- function(path) httr::content(.call("GET", path))

.dates <- function(text) {
  if (all(nchar(text) == 10, na.rm = TRUE)) as.Date(text) else as.POSIXct(text, tz = "UTC")
}

.call <- function(verb, path, ...) {
  if (is.null(.holdout$api)) .stop("Run connect(...) first.")
  bearer <- httr::add_headers(Authorization = paste("Bearer", trimws(Sys.getenv("HOLDOUT_TOKEN"))))
  response <- httr::VERB(verb, paste0(.holdout$api, path), bearer, ...)
  if (httr::http_error(response) && httr::http_type(response) == "application/json") {
    .stop(httr::content(response)$detail)
  }
  httr::stop_for_status(response)
}

.settings <- function(...) {
  if (is.null(.holdout$train)) .stop("Run connect(...) first.")
  settings <- list(...)
  if (sum(nzchar(names(settings))) < length(settings)) .stop("Name each setting, as in k = 5.")
  settings
}

.fields <- function(note, settings) {
  plain <- function(value) if (is.atomic(value)) value else substr(paste(deparse(value), collapse = " "), 1, 100)
  shown <- jsonlite::toJSON(lapply(settings, plain), auto_unbox = TRUE, digits = NA, null = "null")
  list(note = note, settings = if (length(settings)) as.character(shown) else "{}")
}

# The submission or refit, once scored. NULL if it was refused.
.send <- function(what, table, fields) {
  file <- file.path(tempdir(), paste0(what, ".csv"))
  write.csv(table, file, row.names = FALSE, fileEncoding = "UTF-8")
  body <- c(list(file = httr::upload_file(file, "text/csv")), fields)
  sent <- tryCatch(
    .call("POST", paste0(.holdout$path, "/", what, "s"), body = body),
    holdout_error = function(refusal) writeLines(paste("The", what, "was refused:", refusal$message))
  )
  if (is.null(sent)) return(NULL)
  result <- httr::content(sent)
  give_up <- Sys.time() + 120
  while (result$status == "queued" && Sys.time() < give_up) {
    Sys.sleep(0.2)
    result <- .get(paste0("/", what, "s/", result$id))
  }
  result
}

.report <- function(what, result, scores, page) {
  about <- c(result$note, sprintf("%s = %s", names(result$settings), sapply(result$settings, toString)))
  about <- if (any(nzchar(about))) toString(about[nzchar(about)]) else "no note"
  scores <- Filter(length, scores)
  withheld <- result$status == "scored" && !length(scores)
  why <- c(result$no_private_because, if (withheld) "Its score is withheld until the reveal.")
  writeLines(c(
    sprintf("%s (%s): %s.", what, about, result$status),
    unlist(Map(function(name, own) sprintf("%s %s: %.7g +/- %.3g", name, .holdout$score, own$score, own$se),
               names(scores), scores)),
    head(why[nzchar(why)], 1), unlist(result$problems), unlist(result$hints),
    paste0(.holdout$page, "/", page, "/")
  ))
}

.refit <- function(method, name, settings, fields) {
  about <- .get(paste0(.holdout$path, "/columns"))
  if (!about$refit_splits) return(FALSE)
  train <- .holdout$train
  folds <- download("folds.csv")
  folds <- folds[match(train[[.holdout$id]], folds[[.holdout$id]]), -1, drop = FALSE]
  bar <- txtProgressBar(0, ncol(folds), style = 3, width = 20, file = stderr())
  tables <- tryCatch(finally = close(bar), lapply(seq_along(folds), function(number) {
    role <- folds[[number]]
    # The checked rows come without their outcomes, as the hidden rows do.
    rows <- rbind(train[role %in% "check", names(.holdout$test), drop = FALSE], .holdout$test)
    table <- .run(method, name, train[role %in% "fit", ], rows, settings, paste("on split", number))
    setTxtProgressBar(bar, number)
    cbind(setNames(data.frame(number), about$split_column), table)
  }))
  result <- .send("refit", do.call(rbind, tables), fields)
  if (length(result)) .report("Refit", result, list("cross-validated" = result$cv), "refits")
  TRUE
}

.run <- function(method, name, train, test, settings, where) {
  if (name == "") name <- "Your function"
  rownames(train) <- rownames(test) <- NULL
  # Raised from inside the failing call, so that traceback() still leads to it.
  answer <- withCallingHandlers(
    do.call(function(...) method(train, test, ...), settings, quote = TRUE),
    error = function(error) {
      said <- conditionMessage(error)
      .stop(name, " failed ", where, ", with: ", said, ".", .likely_cause(said, train, test))
    }
  )
  tryCatch(.as_table(answer, test),
           holdout_error = function(error) .stop(name, " went wrong ", where, ". ", error$message))
}

.likely_cause <- function(error, train, test) {
  named <- function(text) grepl(text, error, fixed = TRUE)
  for (column in setdiff(names(train), names(test))) {
    if (named(paste0("'", column, "'"))) return(paste0(" Only train has the column '", column, "': test doesn't."))
  }
  for (column in Filter(named, setdiff(names(Filter(is.character, test)), .holdout$id))) {
    for (value in Filter(named, setdiff(test[[column]], c(train[[column]], NA)))) {
      return(paste0(" The category '", value, "' of '", column, "' is in only one of train and test here. ",
                    "x <- as_numbers(train[inputs], test[inputs]) gives x$train and x$test the same 0/1 columns."))
    }
  }
}

# Predictions in any usual form, as the ids and the columns that the server reads.
.as_table <- function(answer, test) {
  outcomes <- .holdout$outcomes
  if (length(outcomes) == 1) {
    table <- .named(answer, outcomes[[1]], test)
  } else if (is.list(answer) && !is.data.frame(answer)) {
    table <- do.call(cbind, lapply(outcomes, function(outcome) {
      if (!outcome$name %in% names(answer)) .stop("There are no predictions for '", outcome$name, "'.")
      part <- .named(answer[[outcome$name]], outcome, test)
      setNames(part, if (ncol(part) > 1) paste0(outcome$name, "_", names(part)) else outcome$name)
    }))
  } else {
    table <- .named(answer, list(columns = lapply(outcomes, `[[`, "columns")), test)
  }
  missing <- sum(!complete.cases(table))
  if (missing) .stop("The prediction is missing (NA) for ", missing, " of ", nrow(test), " rows.")
  cbind(test[.holdout$id], table, row.names = NULL)
}

.named <- function(answer, outcome, test) {
  if (!length(answer) || !(is.atomic(answer) || is.data.frame(answer)) || length(dim(answer)) > 2) {
    .stop("It must give a prediction for each row of test, but gave a ", class(answer)[1], ".")
  }
  if (NROW(answer) != nrow(test)) {
    .stop("There are ", NROW(answer), " predictions for ", nrow(test), " rows. Predict every row of ",
          "the test that the function is given, which differs from split to split.")
  }
  id <- .holdout$id
  columns <- unlist(outcome$columns)
  headers <- if (length(dim(answer)) == 2) colnames(answer)
  rows <- if (length(dim(answer)) == 2) rownames(answer) else names(answer)
  table <- if (is.data.frame(answer)) as.data.frame(answer) else data.frame(matrix(answer, nrow(test)))
  if (length(headers)) names(table) <- headers
  if (id %in% headers) {
    if (!setequal(table[[id]], test[[id]])) .stop("The column '", id, "' doesn't hold the ids of test.")
    table <- table[match(test[[id]], table[[id]]), , drop = FALSE]
  } else if (setequal(rows, seq_len(nrow(test)))) {  # predict() keeps the names of sorted rows
    table <- table[order(as.integer(rows)), , drop = FALSE]
  }
  rownames(table) <- NULL
  if (length(headers)) return(table[!headers %in% setdiff(names(test), columns)])
  if (ncol(table) > 1 && ncol(table) == length(outcome$classes)) return(setNames(table, .classes(outcome)))
  if (length(outcome$name) && .holdout$kinds[[outcome$name]] == "text") {  # lists of labels
    table <- data.frame(do.call(paste, table))
  }
  if (ncol(table) != length(columns)) {
    .stop("Each row has ", ncol(table), " values, and needs ", length(columns), ": ", toString(columns), ".")
  }
  setNames(table, columns)
}
