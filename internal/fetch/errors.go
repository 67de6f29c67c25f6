package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"unicode"

	"porthole/internal/fault"
)

const maxQuoted = 200 // characters of outside text in one place of a message

// A memoryError is a failure of Memory, not of the network.
type memoryError struct{ error }

func (e memoryError) Unwrap() error { return e.error }

// classify turns whatever went wrong on the way to t into a *fault.Error.
func classify(ctx context.Context, t target, err error) error {
	host := printable(t.host)
	known, isKnown := errors.AsType[*fault.Error](err)
	netErr, isNet := errors.AsType[net.Error](err)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return fault.New(fault.Canceled, "ask again if it is still wanted", "the request to %s was stopped: %w", host, ctx.Err())
	case isKnown && ctx.Err() == nil:
		return known
	case isA[*http.MaxBytesError](err):
		return fault.New(fault.TooLarge, "look for a smaller or split version", "%s is larger than %d MiB", printable(t.url), MaxBody>>20)
	case ctx.Err() != nil, isNet && netErr.Timeout():
		return fault.New(fault.Timeout, "try again, or raise PORTHOLE_TIMEOUT", "%s did not answer in time", host)
	case isA[memoryError](err):
		return fault.New(fault.Store, "check that PORTHOLE_HOME can be written", "the record of %s could not be used: %w", host, err)
	}
	return fault.New(fault.Network, "check the address, or try again later", "could not read from %s: %s", host, cause(err))
}

// cause puts a transport failure in plain words.
func cause(err error) string {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "proxyconnect" {
		return "the proxy could not be reached: " + cause(op.Err)
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		if dns.IsNotFound {
			return "no host has that name"
		}
		return "its name could not be looked up"
	}
	if cert, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted (" + printable(cert.Err.Error()) + ")"
	}
	switch {
	case isA[tls.RecordHeaderError](err):
		return "it does not speak https on that port"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the connection was refused"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
		return "the connection was lost"
	}
	return printable(err.Error())
}

// during adds to a fault the step, unknown to the caller, at which it arose.
func during(err error, step string) error {
	e, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return err
	}
	return fault.New(e.Code, e.Try, "%s (in %s)", e.What, printable(step))
}

func isA[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// printable makes outside text fit for a message: short, and on one line.
func printable(s string) string {
	var out []rune
	for _, r := range s {
		if len(out) == maxQuoted {
			return string(out) + "…"
		}
		if !unicode.IsPrint(r) {
			r = ' '
		}
		out = append(out, r)
	}
	return string(out)
}

// withoutCredentials is printable for an address that could not be parsed, in
// which anything before an @ may be a password.
func withoutCredentials(address string) string {
	if at := strings.LastIndexByte(address, '@'); at >= 0 {
		address = "…" + address[at:]
	}
	return printable(address)
}
