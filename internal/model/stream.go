package model

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"porthole/internal/lazy"
	"porthole/internal/tokens"
)

var errNoChat = errors.New("it is not a chat completion")

// A chunk is one event of a stream, or a whole reply from an endpoint that does not stream.
type chunk struct {
	Choices []struct {
		Delta, Message piece
		Finish         string `json:"finish_reason"`
	}
	Usage *struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
	Error any
}

type piece struct {
	Content string
	Calls   []struct {
		Call
		Index int
	} `json:"tool_calls"`
}

// An assembly is a reply in the making.
type assembly struct {
	Reply
	text strings.Builder
	// places maps a call's index in the stream to its place in Calls.
	places  map[int]int
	written int // tokens, by our count
	ended   bool
}

func read(body io.Reader, r Request) (*Reply, error) {
	a := assembly{Reply: Reply{Message: Message{Role: "assistant"}, Estimated: true}, places: map[int]int{}}
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxReply)
	var whole []byte
	for streamed := false; a.written <= r.Room; {
		if !lines.Scan() {
			if lines.Err() != nil || streamed && !a.ended {
				return nil, cmp.Or(lines.Err(), io.ErrUnexpectedEOF)
			} else if streamed {
				break
			} else if err := a.add(whole); err != nil || len(a.Calls)+a.text.Len() == 0 && !a.ended {
				return nil, cmp.Or(err, errNoChat)
			}
			break
		}
		data, isEvent := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		if !isEvent {
			whole = append(whole, data...)
		} else if streamed = true; string(bytes.TrimSpace(data)) == "[DONE]" {
			break
		} else if err := a.add(data); err != nil {
			return nil, err
		}
	}
	if a.Cut = a.Cut || a.written > r.Room; a.Estimated {
		a.Input, a.Output = r.Tokens(), a.written
	}
	if a.Content = strings.TrimSpace(thinking().ReplaceAllString(a.text.String(), "")); len(a.Calls) == 0 {
		a.takeWrittenCalls()
	}
	return &a.Reply, nil
}

func (a *assembly) add(data []byte) error {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return errNoChat
	} else if c.Error != nil {
		return fmt.Errorf("%v", c.Error)
	}
	if c.Usage != nil && c.Usage.Input > 0 {
		a.Input, a.Cached, a.Output, a.Estimated = c.Usage.Input, c.Usage.Details.Cached, c.Usage.Output, false
	}
	for _, choice := range c.Choices {
		a.ended, a.Cut = a.ended || choice.Finish != "", a.Cut || choice.Finish == "length"
		text := choice.Delta.Content + choice.Message.Content
		a.text.WriteString(text)
		a.written += tokens.Count(text)
		for _, part := range append(choice.Delta.Calls, choice.Message.Calls...) {
			a.written += tokens.Count(part.Function.Arguments)
			// Some endpoints give every call the same index.
			place, begun := a.places[part.Index]
			if begun && (part.Function.Name == "" || part.ID != "" && part.ID == a.Calls[place].ID) {
				a.Calls[place].Function.Arguments += part.Function.Arguments
			} else {
				a.places[part.Index], a.Calls = len(a.Calls), append(a.Calls, part.Call)
			}
		}
	}
	return nil
}

var (
	thinking    = lazy.Regexp(`(?s)^\s*<think>.*?</think>`)
	writtenCall = lazy.Regexp("(?s)(?:^|<tool_call>|```(?:json)?)\\s*(\\[?\\s*\\{\\s*\"name\"\\s*:.*)")
)

// takeWrittenCalls finds the calls that a small model wrote as text, and that its server passed over.
func (a *assembly) takeWrittenCalls() {
	found := writtenCall().FindStringSubmatchIndex(a.Content)
	if found == nil {
		return
	}
	text := a.Content[found[2]:]
	decoder := json.NewDecoder(strings.NewReader("[" + strings.TrimPrefix(text, "[")))
	_, _ = decoder.Token() // the bracket just added
	for decoder.More() {
		var written struct {
			Name                  string
			Arguments, Parameters json.RawMessage
		}
		if decoder.Decode(&written) != nil || written.Arguments == nil && written.Parameters == nil {
			break
		}
		var c Call
		c.Function.Name, c.Function.Arguments = written.Name, string(slices.Concat(written.Arguments, written.Parameters))
		a.Calls = append(a.Calls, c)
	}
	if len(a.Calls) == 0 && strings.Contains(a.Content, "<tool_call>") { // a broken one, of which the model should hear
		a.Calls = make([]Call, 1)
		a.Calls[0].Function.Arguments = text
	}
	if len(a.Calls) > 0 {
		a.Content = strings.TrimSpace(a.Content[:found[0]])
	}
}
