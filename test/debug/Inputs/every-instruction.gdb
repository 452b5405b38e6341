break *crowded
run
set $steps = 0
# As with llc's own frames, locations on the stack are not ended in the epilogue, which follows the last store.
while $steps < 400 && sink != 122
  info locals
  nexti
  set $steps = $steps + 1
end
