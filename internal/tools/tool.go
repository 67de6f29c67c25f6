// Package tools defines the tools that a model is given, once for every interface.
package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"porthole"
	"porthole/internal/fault"
)

// A Tool is a call that a model may make. Every word of it costs tokens in every prompt.
type Tool struct {
	Name        string
	Description string
	Schema      Schema
	// ReadOnly is set if it changes nothing on the web; Local, if it does not reach the web at all.
	ReadOnly, Local bool

	run func(ctx context.Context, b *porthole.Browser, arguments []byte) (text string, err error)
}

// A Schema is the JSON Schema of a tool's arguments, or of one of them.
type Schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Items       *Schema           `json:"items,omitempty"`
	Properties  map[string]Schema `json:"properties,omitempty"`
	Required    []string          `json:"required,omitempty"`
}

// Call runs the tool on JSON arguments and returns the reply's text.
func (t Tool) Call(ctx context.Context, b *porthole.Browser, arguments []byte) (string, error) {
	arguments, err := t.Fit(arguments)
	if err != nil {
		return "", err
	}
	return t.run(ctx, b, arguments)
}

// Fit checks JSON arguments against the schema, and returns them as the schema has them.
func (t Tool) Fit(arguments []byte) ([]byte, error) {
	var given any = map[string]any{}
	if len(arguments) > 0 && string(arguments) != "null" {
		decoder := json.NewDecoder(bytes.NewReader(arguments))
		decoder.UseNumber()
		if err := decoder.Decode(&given); err != nil {
			return nil, fault.New(fault.BadRequest, "send a JSON object", "the arguments cannot be read: %w", err)
		}
	}
	fitted, err := t.Schema.fit(t.Name, given)
	if err != nil {
		return nil, err
	}
	return json.Marshal(fitted)
}

// fit checks a value against the schema. It forgives what models often send and is not in doubt:
// "3" for 3, 8 for "8", one item for a list of one, and null for what is left out.
func (s Schema) fit(name string, value any) (any, error) {
	text, isScalar := scalarText(value)
	var err error
	switch {
	case s.Type == "object":
		if fields, ok := value.(map[string]any); ok {
			return fields, s.fitFields(name, fields)
		}
	case s.Type == "array":
		items, ok := value.([]any)
		if !ok {
			items = []any{value}
		}
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = s.Items.fit(name, items[i])
		}
		return items, err
	case !isScalar:
	case s.Type == "string":
		return text, nil
	case s.Type == "integer":
		if n, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 32); err == nil {
			return n, nil
		}
	case s.Type == "boolean":
		if truth, err := strconv.ParseBool(text); err == nil {
			return truth, nil
		}
	}
	return nil, fault.New(fault.BadRequest, "give a JSON "+s.Type, "%s has the wrong type", name)
}

func (s Schema) fitFields(name string, fields map[string]any) (err error) {
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		field, known := s.Properties[key]
		if !known {
			return fault.New(fault.BadRequest, "use "+strings.Join(slices.Sorted(maps.Keys(s.Properties)), ", "), "%s has no argument %.40q", name, key)
		}
		if fields[key], err = field.fit(key, fields[key]); err != nil {
			return err
		}
	}
	for _, key := range s.Required {
		if fields[key] == nil {
			return fault.New(fault.BadRequest, "add it", "%s needs %s", name, key)
		}
	}
	return nil
}

func scalarText(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case json.Number:
		return value.String(), true
	case bool:
		return strconv.FormatBool(value), true
	}
	return "", false
}

// calling adapts a method of Browser, given how to get the text of its result.
func calling[Request, Result any](
	method func(*porthole.Browser, context.Context, Request) (*Result, error), text func(*Result) string,
) func(context.Context, *porthole.Browser, []byte) (string, error) {
	return func(ctx context.Context, b *porthole.Browser, arguments []byte) (string, error) {
		var request Request
		if err := json.Unmarshal(arguments, &request); err != nil {
			return "", err
		}
		result, err := method(b, ctx, request)
		if err != nil {
			return "", err
		}
		return text(result), nil
	}
}

// Explain words any error as a tool's reply.
func Explain(err error) *fault.Error {
	if worded, ok := errors.AsType[*fault.Error](err); ok {
		return worded
	}
	return fault.New(fault.Internal, "try again, and report it if it stays", "%w", err)
}
