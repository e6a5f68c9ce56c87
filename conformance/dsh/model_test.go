//go:build linux

package dsh

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

// model stands in for DeepSeek's chat API. The test takes its turn: each request waits for the test's reply.
type model struct {
	url      string
	requests chan *chatRequest
	waiting  *chatRequest // received, and not yet replied to
	made     int          // tool calls so far
}

type chatRequest struct {
	Messages []struct {
		Role       string
		Content    any
		ToolCallID string `json:"tool_call_id"`
	}
	Tools []struct{ Function struct{ Name string } }

	reply chan lab.Object
}

// call is one tool call of the model's.
type call struct {
	tool string
	args lab.Object
}

func webFetch(url string) call { return call{"web_fetch", lab.Object{"url": url}} }

func newModel(t *testing.T) *model {
	m := &model{requests: make(chan *chatRequest, 1)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := &chatRequest{reply: make(chan lab.Object, 1)}
		if err := json.NewDecoder(r.Body).Decode(request); err != nil {
			t.Errorf("%s %s: %v", r.Method, r.URL, err)
			return
		}
		m.requests <- request
		select {
		case choice := <-request.reply:
			w.Header().Set("Content-Type", "text/event-stream")
			chunk, _ := json.Marshal(lab.Object{"choices": []lab.Object{choice}})
			_, _ = fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", chunk)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// request returns what DSH is waiting for the model to answer.
func (m *model) request(t *testing.T) *chatRequest {
	t.Helper()
	if m.waiting == nil {
		m.waiting = receive(t, m.requests, "DSH to ask the model")
	}
	if m.waiting == nil {
		t.Fatal("DSH exited before its turn was over")
	}
	return m.waiting
}

func (m *model) reply(t *testing.T, delta lab.Object, finishReason string) {
	t.Helper()
	m.request(t).reply <- lab.Object{"index": 0, "delta": delta, "finish_reason": finishReason}
	m.waiting = nil
}

// begin makes the calls in one message and returns their ids.
func (m *model) begin(t *testing.T, calls ...call) []string {
	t.Helper()
	var ids []string
	var encoded []lab.Object
	for i, c := range calls {
		m.made++
		ids = append(ids, fmt.Sprint("call-", m.made))
		args, err := json.Marshal(c.args)
		lab.Check(t, err)
		encoded = append(encoded, lab.Object{
			"index": i, "id": ids[i], "type": "function",
			"function": lab.Object{"name": c.tool, "arguments": string(args)},
		})
	}
	m.reply(t, lab.Object{"role": "assistant", "tool_calls": encoded}, "tool_calls")
	return ids
}

// result returns what the model is shown for a call.
func (m *model) result(t *testing.T, id string) string {
	t.Helper()
	for _, message := range m.request(t).Messages {
		if message.ToolCallID == id {
			return fmt.Sprint(message.Content)
		}
	}
	t.Fatalf("the model got no result for %s", id)
	return ""
}

// call makes one call and returns its result.
func (m *model) call(t *testing.T, c call) string {
	t.Helper()
	return m.result(t, m.begin(t, c)[0])
}

// endTurn answers with no further call.
func (m *model) endTurn(t *testing.T) {
	t.Helper()
	m.reply(t, lab.Object{"role": "assistant", "content": "Done."}, "stop")
}

func (r *chatRequest) toolNames() []string {
	var names []string
	for _, tool := range r.Tools {
		names = append(names, tool.Function.Name)
	}
	return names
}

func (r *chatRequest) systemPrompt() string {
	var prompt strings.Builder
	for _, message := range r.Messages {
		if message.Role == "system" {
			fmt.Fprintln(&prompt, message.Content)
		}
	}
	return prompt.String()
}
