package porthole

import "porthole/internal/fault"

// An Error says what happened (What) and what to try (Try). Its Code, such as "not_cached", is
// stable; docs/errors.md lists them. It prints as "error CODE: what happened; what to try".
type Error = fault.Error
