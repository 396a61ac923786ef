# Reads a dump, and says of each function whether it shares times as its name claims.
# The first calls from a place are always timed, and a coarse counter may give two
# readings one value.
$3 == ($4 ~ /_exit$/ ? "exit" : "enter") && $4 ~ /^(shared|timed)_/ {
  calls[$4]++
  same[$4] += $1 == last
}
{ last = $1 }
END {
  for (name in calls) {
    share = same[name] / calls[name]
    is = share > 0.85 ? "shared" : share < 0.3 ? "timed" : "mixed"
    if (index(name, is) == 1)
      right[is]++
    else
      print name " is " is
  }
  print right["shared"] " shared, " right["timed"] " timed"
}
