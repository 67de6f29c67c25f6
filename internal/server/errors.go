package server

import (
	"cmp"
	"net/http"

	"porthole/internal/fault"
)

// The codes that only a server gives.
const (
	unauthorized fault.Code = "unauthorized"
	forbidden    fault.Code = "forbidden"
	wrongMethod  fault.Code = "wrong_method"
	bodyTooLarge fault.Code = "body_too_large"
	rateLimited  fault.Code = "rate_limited"
	overloaded   fault.Code = "overloaded"
	unavailable  fault.Code = "unavailable"
	tabElsewhere fault.Code = "tab_not_here"
)

var (
	errDraining = fault.New(unavailable, "try again", "the server is stopping")
	// errNoStore stands for the store's own words, which may name the database.
	errNoStore = fault.New(unavailable, "try again", "the store does not answer")
)

// statusOf keeps 5xx for our own faults and our model's, and not a site's: clients repeat a call that gets one.
func statusOf(code fault.Code) int {
	return cmp.Or(statuses[code], http.StatusUnprocessableEntity)
}

var statuses = map[fault.Code]int{
	fault.BadRequest: http.StatusBadRequest, fault.BadURL: http.StatusBadRequest,
	unauthorized: http.StatusUnauthorized,
	forbidden:    http.StatusForbidden, fault.DomainBlocked: http.StatusForbidden, fault.FileRefused: http.StatusForbidden,
	fault.PrivateAddress: http.StatusForbidden, fault.RobotsDenied: http.StatusForbidden,
	fault.NotFound: http.StatusNotFound, fault.NotCached: http.StatusNotFound, fault.UnknownRef: http.StatusNotFound,
	wrongMethod:  http.StatusMethodNotAllowed,
	tabElsewhere: http.StatusConflict, fault.StaleRef: http.StatusConflict,
	fault.Evicted: http.StatusGone,
	bodyTooLarge:  http.StatusRequestEntityTooLarge,
	rateLimited:   http.StatusTooManyRequests, overloaded: http.StatusTooManyRequests,
	fault.Internal:    http.StatusInternalServerError,
	fault.ModelFailed: http.StatusBadGateway,
	unavailable:       http.StatusServiceUnavailable, fault.Store: http.StatusServiceUnavailable, fault.Canceled: http.StatusServiceUnavailable,
}

// A failure is the reply to a call that failed.
type failure struct {
	// Text is what a model should be given.
	Text  string       `json:"text"`
	Error *fault.Error `json:"error"`
}
