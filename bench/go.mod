module porthole/bench

go 1.26.8

require porthole v0.0.0

replace porthole => ../
