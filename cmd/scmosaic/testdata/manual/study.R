# This runs after the page's comparison, and uses its variables.
leading <- rownames(topTags(glmQLFTest(glmQLFit(estimateDisp(y, design), design)), n = 5))
stopifnot(grepl("^(ISG|IFI|MX1|OAS|RSAD2|LY6E|XAF1)", leading))
