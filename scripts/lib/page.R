# The page and its frame. Everything is placed in inches from the top left corner.

# Fits both A4 and US Letter, on their side.
page_width <- 11
page_height <- 8

area <- function(left, top, right, bottom) {
  list(left = left, top = top, right = right, bottom = bottom, width = right - left,
       height = bottom - top, x = (left + right) / 2, y = (top + bottom) / 2)
}

area_inset <- function(outer, left = 0, top = 0, right = 0, bottom = 0) {
  area(outer$left + left, outer$top + top, outer$right - right, outer$bottom - bottom)
}

# Equal parts, row by row.
area_split <- function(outer, rows, columns, gap = 0.3) {
  width <- (outer$width + gap) / columns
  height <- (outer$height + gap) / rows
  lapply(seq_len(rows * columns) - 1, function(i) {
    left <- outer$left + i %% columns * width
    top <- outer$top + i %/% columns * height
    area(left, top, left + width - gap, top + height - gap)
  })
}

page_body <- area(0.5, 1.3, page_width - 0.5, page_height - 0.65)

# A figure for a paper is drawn on this area, and shrunk to the width of a column.
figure_area <- area(0, 0, 4.6, 3.6)
figure_scale <- 0.75

# `reading` is the line on how to read the graph, and `draw` fills the area that it is given.
# `key` tells the pages of one graph apart in file names. A page that `tells` nothing stays out of
# the report. `figures` are named functions like `draw`, for a paper.
page <- function(title, reading, draw, key = "", tells = TRUE, figures = list()) {
  list(title = title, reading = reading, draw = draw, key = key, tells = tells, figures = figures)
}

# A page for each row of `subjects`, which has a `title`. The functions take that row last.
page_for_each <- function(subjects, title, reading, draw, tells = function(subject) TRUE,
                          figures = list()) {
  if (nrow(subjects) == 0) {
    return(list(page(title, reading, page_nothing_measured, tells = FALSE)))
  }
  lapply(seq_len(nrow(subjects)), function(i) {
    subject <- subjects[i, , drop = FALSE]
    bind <- function(drawing) function(where) drawing(where, subject)
    page(paste0(title, ": ", subject$title), reading, bind(draw), subject$title,
         isTRUE(tells(subject)), lapply(figures, bind))
  })
}

pages_that_tell <- function(pages) {
  Filter(function(page) page$tells, pages)
}

in_batches <- function(items, size) {
  unname(split(items, (seq_along(items) - 1) %/% size))
}

page_message <- function(body, text) {
  rect(body$left, body$top, body$right, body$bottom, col = ink[["band"]], border = NA)
  text_paragraph(body$x, body$y - 0.2, text, min(6.5, body$width - 0.4), 11, align = 0.5,
                 colour = ink[["soft"]])
}

page_nothing_measured <- function(body) {
  page_message(body, "Nothing was measured for this graph.")
}

page_begin <- function(width = page_width, height = page_height) {
  par(mar = rep(0, 4), xaxs = "i", yaxs = "i", lend = "butt", ljoin = "round")
  plot.new()
  plot.window(c(0, width), c(height, 0))
}

page_footer <- function(input, number, count) {
  y <- page_height - 0.35
  body <- page_body
  segments(body$left, y - 0.13, body$right, col = ink[["grid"]])
  text_draw(body$left, y, text_shorten(input$footer, body$width - 3, 7.5), 7.5,
            colour = ink[["soft"]])
  if ("incomplete" %in% input$findings$topic) {
    text_draw(body$right - 1.7, y, "Incomplete run", 7.5, 1, ink[["warning"]], bold = TRUE)
  }
  numbering <- if (count > 1) sprintf("  |  %d of %d", number, count)
  text_draw(body$right, y, paste0("Bench NBC", numbering), 7.5, 1, ink[["soft"]])
}

page_draw <- function(page, input, number, count) {
  if (is.function(page)) {
    page_begin(figure_area$width, figure_area$height)
    return(page(area_inset(figure_area, 0.02, 0.08, 0.1, 0.02)))
  }
  body <- page_body
  page_begin()
  size <- max(11, text_size_for(page$title, 0.97 * body$width, 16, TRUE))
  text_draw(body$left, 0.55, text_shorten(page$title, body$width, size, TRUE), size,
            colour = ink[["heading"]], bold = TRUE)
  text_draw(body$left, 0.87, page$reading, text_size_for(page$reading, 0.98 * body$width, 9.5),
            colour = ink[["soft"]])
  segments(body$left, 1.06, body$right, col = ink[["rule"]])
  page$draw(body)
  page_footer(input, number, count)
}
