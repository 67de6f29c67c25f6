package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"porthole"
	"porthole/agent"
)

// scripted gives a server a model that makes these replies, in turn: "tool {arguments}", or words.
// The question stands for each ASKED.
func scripted(t *testing.T, replies ...string) func(*setup) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var chat struct {
			Messages []struct{ Role, Content string }
		}
		must(0, json.NewDecoder(r.Body).Decode(&chat))
		step, asked := 0, ""
		for _, m := range chat.Messages {
			if m.Role == "assistant" {
				step++
			} else if m.Role == "user" && asked == "" {
				asked = regexp.MustCompile(`http\S+`).FindString(m.Content)
			}
		}
		if len(replies) == 0 {
			http.Error(w, "no such model", http.StatusNotFound)
			return
		}
		reply := strings.ReplaceAll(replies[min(step, len(replies)-1)], "ASKED", asked)
		delta := object{"content": reply}
		if tool, arguments, ok := strings.Cut(reply, " {"); ok {
			delta = object{"tool_calls": []object{{"index": 0, "id": "c", "type": "function", "function": object{"name": tool, "arguments": "{" + arguments}}}}
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", must(json.Marshal(object{"choices": []object{{"delta": delta, "finish_reason": "stop"}}})))
	}))
	t.Cleanup(model.Close)
	return func(s *setup) { s.Agent.Model = agent.Model{URL: model.URL, Name: "scripted"} }
}

func question(tool, more string) string {
	return `{"model":"any","input":"High water at SITE/tides ?","tools":[{"type":"web_search"` + tool + `}]` + more + `}`
}

func TestAsk(t *testing.T) {
	start(t).send("POST /v1/ask", "", `{"question":"When is high water?","url":"SITE/tides"}`).
		is(http.StatusOK, `"answer":"High water`, `"citations":[{"number":1`, `[1] Tides`, "-- no model was used")
	start(t, scripted(t)).send("POST /v1/ask", "", `{"question":"When is high water?","url":"SITE/tides"}`).
		is(http.StatusBadGateway, `"text":"error model_failed`, "06:40")
}

func TestResponses(t *testing.T) {
	r := start(t, scripted(t, `open {"ref_id":"ASKED"}`, `find {"ref_id":"turn0view0","pattern":"moon"}`, `search {"query":"tides"}`,
		"満潮🌊 é [turn0view0:L1], مدّ[turn0view0:L2]."))
	var response struct {
		Output []struct {
			Content []struct {
				Text        string
				Annotations []struct {
					Start int `json:"start_index"`
					End   int `json:"end_index"`
					URL   string
				}
			}
		}
	}
	plain := r.send("POST /v1/responses", "", question("", `,"include":["web_search_call.action.sources"],"temperature":null`)).
		is(http.StatusOK, `"model":"scripted"`, `"type":"open_page"`, `"type":"find_in_page"`, `"sources":[{"type":"url"`, `"title":"Tides"`)
	must(0, json.Unmarshal([]byte(plain.body), &response))
	message := response.Output[3].Content[0]
	for _, a := range message.Annotations {
		if got := string([]rune(message.Text)[a.Start:a.End]); got != "([127.0.0.1]("+a.URL+"))" {
			t.Errorf("an annotation covers %q", got)
		}
	}
	if len(message.Annotations) != 2 || message.Annotations[0].Start != 6 {
		t.Errorf("got %+v", message)
	}

	stream := r.send("POST /v1/responses", "", question("", `,"stream":true`)).is(http.StatusOK, `"sequence_number":0`)
	var kinds string
	for _, event := range regexp.MustCompile(`(?m)^event: response\.(.*)`).FindAllStringSubmatch(stream.body, -1) {
		kinds += event[1] + " "
	}
	const order = `^created in_progress (output_item.added web_search_call.in_progress web_search_call.searching web_search_call.completed output_item.done ){3}` +
		`output_item.added content_part.added ((output_text.delta )+output_text.annotation.added ){2}output_text.delta output_text.done content_part.done output_item.done completed $`
	if !regexp.MustCompile(order).MatchString(kinds) {
		t.Errorf("got the events %s", kinds)
	}
	stream.lacks(`"sources"`)
}

func TestResponsesKeepToTheCacheAndTheFilters(t *testing.T) {
	r := start(t)
	var hits atomic.Int32
	r.pages.HandleFunc("/counted/tides", func(w http.ResponseWriter, _ *http.Request) {
		hits.Add(1)
		fmt.Fprint(w, tides)
	})
	for _, step := range []struct {
		tool, has string
		hits      int32
	}{
		{`,"filters":{"allowed_domains":["localhost"]}`, "domain_blocked", 0},
		{`,"external_web_access":false`, "not_cached", 0},
		{`,"external_web_access":true`, "06:40", 1},
		{``, "06:40", 0},
		{`,"external_web_access":false`, "06:40", 0},
		{`,"filters":{"blocked_domains":["127.0.0.1"]}`, `"status":"incomplete"`, 0},
	} {
		r.send("POST /v1/responses", "", strings.Replace(question(step.tool, ""), "/tides", "/counted/tides", 1)).is(http.StatusOK, step.has)
		if got := hits.Swap(0); got != step.hits {
			t.Errorf("%s made %d requests, not %d", step.tool, got, step.hits)
		}
	}
}

func TestResponsesRefuseByName(t *testing.T) {
	r := start(t, scripted(t))
	for param, body := range map[string]string{
		"temperature":                      question("", `,"temperature":0.2`),
		"previous_response_id":             question("", `,"previous_response_id":"resp_1"`),
		"store":                            question("", `,"store":true`),
		"tool_choice":                      question("", `,"tool_choice":"required"`),
		"text.format":                      question("", `,"text":{"format":{"type":"json_object"}}`),
		"include[0]":                       question("", `,"include":["reasoning.encrypted_content"]`),
		"stream":                           question("", `,"stream":"yes"`),
		"tools[0].user_location.city":      question(`,"user_location":{"type":"approximate","city":"Oslo"}`, ""),
		"tools[0].search_context_size":     question(`,"search_context_size":"huge"`, ""),
		"tools[0].filters.allowed_domains": question(`,"filters":{"allowed_domains":[""]}`, ""),
		"tools[1].type":                    question(`},{"name":"f","type":"function"`, ""),
		"tools":                            `{"input":"Why?"}`,
		"input":                            `{"tools":[{"type":"web_search"}]}`,
		"input[0].content[0].image_url":    `{"input":[{"role":"user","content":[{"type":"input_image","image_url":"x"}]}]}`,
	} {
		r.send("POST /v1/responses", "", body).is(http.StatusBadRequest, `"param":"`+param+`"`, `"message":"`+param+" ")
	}
	r.send("POST /v1/responses", "", question("", "")).is(http.StatusBadGateway, `"type":"server_error"`, "model_failed")
	r.send("POST /v1/responses", "", question("", `,"stream":true`)).is(http.StatusOK, "event: response.failed")
}

func TestAModelKeepsToItsKey(t *testing.T) {
	r := start(t, scripted(t, `open {"ref_id":"turn0view0"}`, `search {"query":"Gull Rock"}`, "At 06:40 [turn0view0:L1]."))
	a, b := r.key(porthole.Key{Name: "a"}), r.key(porthole.Key{Name: "b"})
	r.send("POST /v1/open", a, `{"ref_id":"SITE/tides"}`).is(http.StatusOK)
	for path, body := range map[string]string{"ask": `{"question":"When?"}`, "responses": question("", `,"include":["web_search_call.results"]`)} {
		r.send("POST /v1/"+path, a, body).is(http.StatusOK, r.site.URL+"/tides#")
		r.send("POST /v1/"+path, b, body).is(http.StatusOK, "removed a citation").lacks(r.site.URL)
	}
}
