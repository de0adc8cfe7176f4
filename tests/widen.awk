# Rewrites a raw file with `ranks` copies of rank 0, each on a host of its own.
$1 == "host" { if ($2 == 0) for (i = 0; i < ranks; i++) { $2 = i; $3 = "node" i; print }; next }
$1 == "rank" { if ($2 == 0) for (i = 0; i < ranks; i++) { $2 = $3 = i; print }; next }
$1 == "tally" { if ($3 == 0) for (i = 0; i < ranks; i++) { $3 = i; print }; next }
$1 == "reading" { if ($2 == 0) for (i = 0; i < ranks; i++) { $2 = i; print }; next }
{ print }
