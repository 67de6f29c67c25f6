package extract

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"porthole/internal/fault"
	"porthole/internal/page"
)

// fromJSON reads one JSON value, or several in a row as in JSON Lines.
func fromJSON(ctx context.Context, src Source) (*page.Page, error) {
	text, _ := src.text()
	p := jsonParser{Decoder: jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	var values []datum
	for {
		value, err := p.value(ctx, "")
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, jsonError(ctx, text, err)
		}
		values = append(values, value)
	}
	switch {
	case len(values) == 0:
		return layOut(&page.Page{}, nil, nil)
	case len(values) > 1:
		return fromTree(src.URL, groupDatum("", sequence, values))
	case strings.Contains(values[0].field("version"), "://jsonfeed.org/version/"):
		if feed, err := parseFeed(ctx, text); err == nil && len(feed.Items) > 0 {
			return fromFeed(ctx, src.URL, feed)
		}
	}
	return fromTree(src.URL, values[0])
}

type jsonParser struct {
	*jsontext.Decoder
	values int
	open   []datum // the parts read so far of every open array and object
}

func (p *jsonParser) value(ctx context.Context, key string) (datum, error) {
	token, err := p.ReadToken()
	if err != nil {
		return datum{}, err
	}
	p.values++
	if err := cmp.Or(ctx.Err(), checkTreeLimits(p.StackDepth(), p.values)); err != nil {
		return datum{}, err
	}
	s, end := sequence, jsontext.Kind(']')
	if token.Kind() == '{' {
		s, end = record, '}'
	} else if token.Kind() != '[' {
		return scalarDatum(key, token.String()), nil // a number comes as it was written
	}
	first := len(p.open)
	for p.PeekKind() != end {
		name := ""
		if s == record {
			if token, err = p.ReadToken(); err != nil {
				return datum{}, err
			}
			name = token.String()
		}
		part, err := p.value(ctx, name)
		if err != nil {
			return datum{}, err
		}
		p.open = append(p.open, part)
	}
	parts := slices.Clone(p.open[first:])
	p.open = p.open[:first]
	_, err = p.ReadToken()
	return groupDatum(key, s, parts), err
}

func jsonError(ctx context.Context, text []byte, err error) error {
	if fault.Is(err, fault.TooLarge) {
		return err
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		text, err = text[:min(int(syntax.ByteOffset), len(text))], syntax.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it ends in the middle of a value")
	}
	line, column := 1+bytes.Count(text, []byte("\n")), 1+utf8.RuneCount(text[bytes.LastIndexByte(text, '\n')+1:])
	return brokenFile(ctx, "the JSON is broken at line %d, column %d: %w", line, column, err)
}
