package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"

	"porthole/agent"
	"porthole/internal/fault"
	"porthole/internal/responses"
	"porthole/internal/tools"
)

const responsesPath = "/v1/responses"

// An answered is the reply to a question.
type answered struct {
	// Text is the answer with its notices and sources.
	Text string `json:"text"`
	agent.Answer
}

func (s *server) agentOf(x *exchange) *agent.Agent {
	return &agent.Agent{Browser: x.user.browser, Options: s.Agent}
}

func (s *server) askEndpoints() []endpoint {
	return []endpoint{
		posting("/v1/ask", tools.Asking(), http.StatusOK, func(x *exchange, r agent.AskRequest) (*answered, error) {
			answer, err := s.agentOf(x).Ask(x.Context(), r)
			if answer == nil {
				return nil, err
			}
			return &answered{answer.Report(), *answer}, err
		}),
		{
			"POST " + responsesPath, "createResponse", "OpenAI's Responses API with its web_search tool. With stream, the reply is server-sent events.",
			&tools.Schema{Type: "object", Required: []string{"input", "tools"}}, http.StatusOK, reflect.TypeFor[responses.Response](), s.respond,
		},
	}
}

func (s *server) respond(x *exchange) error {
	r, err := responses.Parse(x.body)
	if err != nil {
		return err
	}
	send := func(string, object) {}
	if r.Stream {
		events := &eventStream{ResponseWriter: x.w}
		defer events.begin()()
		send = func(kind string, event object) {
			data, _ := json.Marshal(event)                                    // it is all text and numbers
			_, _ = fmt.Fprintf(events, "event: %s\ndata: %s\n\n", kind, data) // a failure ends the request's context
		}
	}
	response, err := r.Answer(x.Context(), s.agentOf(x), send)
	if err != nil || r.Stream {
		return err
	}
	return x.reply(http.StatusOK, response)
}

// openAIFailure is an error in the shape that OpenAI's clients read.
func openAIFailure(err error, e *fault.Error) object {
	shaped := object{"message": e.What + "; " + e.Try, "code": e.Code, "type": "invalid_request_error", "param": nil}
	if refusal, ok := errors.AsType[*responses.Refusal](err); ok && refusal.Param != "" {
		shaped["param"] = refusal.Param
	} else if statusOf(e.Code) >= http.StatusInternalServerError {
		shaped["type"] = "server_error"
	}
	return object{"error": shaped}
}
