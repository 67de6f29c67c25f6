package responses

import (
	"crypto/rand"
	"strings"
	"time"
	"unicode/utf8"
)

type object = map[string]any

// A Response is the reply, whole or as far as it has got.
type Response struct {
	ID                string   `json:"id"`
	Object            string   `json:"object"`
	CreatedAt         int64    `json:"created_at"`
	Status            string   `json:"status"`
	Model             string   `json:"model"`
	Output            []object `json:"output"`
	Error             object   `json:"error"`
	IncompleteDetails object   `json:"incomplete_details"`
	Usage             object   `json:"usage"`
	Echoed
}

// An annotation's indices count code points from 0, and its end is exclusive.
type annotation struct {
	Type  string `json:"type"`
	Start int    `json:"start_index"`
	End   int    `json:"end_index"`
	URL   string `json:"url"`
	Title string `json:"title"`
}

// A builder makes a Response, and tells each change as an event.
type builder struct {
	Response
	// send encodes the event before it returns.
	send     func(kind string, event object)
	sequence int
}

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()) }

func begin(model string, echoed Echoed, send func(string, object)) *builder {
	b := &builder{send: send, Response: Response{
		ID: newID("resp_"), Object: "response", CreatedAt: time.Now().Unix(), Status: "in_progress", Model: model, Output: []object{}, Echoed: echoed,
	}}
	b.tell("created", object{"response": b.Response})
	b.tell("in_progress", object{"response": b.Response})
	return b
}

func (b *builder) tell(kind string, event object) {
	event["type"], event["sequence_number"] = "response."+kind, b.sequence
	b.sequence++
	b.send("response."+kind, event)
}

func (b *builder) end(status string) {
	b.Status = status
	b.tell(status, object{"response": b.Response})
}

func (b *builder) addItem(item object) {
	item["status"] = "in_progress"
	b.Output = append(b.Output, item)
	b.tell("output_item.added", object{"output_index": len(b.Output) - 1, "item": item})
}

func (b *builder) lastItem() object { return b.Output[len(b.Output)-1] }

func (b *builder) tellOfItem(kind string, event object) {
	event["output_index"], event["item_id"] = len(b.Output)-1, b.lastItem()["id"]
	b.tell(kind, event)
}

func (b *builder) endItem(status string) {
	b.lastItem()["status"] = status
	b.tell("output_item.done", object{"output_index": len(b.Output) - 1, "item": b.lastItem()})
}

// addCall gives the action from the start, since the SDK's type requires it.
func (b *builder) addCall(call object, succeeded bool) {
	call["type"], call["id"] = "web_search_call", newID("ws_")
	b.addItem(call)
	b.tellOfItem("web_search_call.in_progress", object{})
	b.tellOfItem("web_search_call.searching", object{})
	if !succeeded {
		b.endItem("failed")
		return
	}
	b.tellOfItem("web_search_call.completed", object{})
	b.endItem("completed")
}

// A passage is some of the answer's words, or with a URL, a citation.
type passage struct{ text, url, title string }

func (b *builder) addMessage(passages []passage, status string) {
	b.addItem(object{"type": "message", "id": newID("msg_"), "role": "assistant", "content": []object{}})
	tell := func(kind string, event object) {
		event["content_index"] = 0
		b.tellOfItem(kind, event)
	}
	var text strings.Builder
	annotations, length := []annotation{}, 0
	part := func() object {
		return object{"type": "output_text", "text": text.String(), "annotations": annotations, "logprobs": []object{}}
	}
	tell("content_part.added", object{"part": part()})
	for _, p := range passages {
		start := length
		length += utf8.RuneCountInString(p.text)
		text.WriteString(p.text)
		if tell("output_text.delta", object{"delta": p.text, "logprobs": []object{}}); p.url != "" {
			a := annotation{"url_citation", start, length, p.url, p.title}
			tell("output_text.annotation.added", object{"annotation_index": len(annotations), "annotation": a})
			annotations = append(annotations, a)
		}
	}
	tell("output_text.done", object{"text": text.String(), "logprobs": []object{}})
	tell("content_part.done", object{"part": part()})
	b.lastItem()["content"] = []object{part()}
	b.endItem(status)
}
