package site_test

import (
	"testing"

	"airlock/shared/abi"
)

func TestAWriteIsDoneOnlyOnEvidence(t *testing.T) {
	for body, want := range map[string]string{
		`{"success":true}`:                   "done",
		`{"success":true,"error":null}`:      "done",
		`{"success":false}`:                  "failed",
		`{"error":"no such account"}`:        "failed",
		`{"code":500,"msg":"oops"}`:          "failed",
		`{"data":{"pay":{"ok":false}}}`:      "failed",
		`<p>Your session has timed out.</p>`: "failed",
		`<p>1 row inserted.</p>`:             "unknown",
		`{"queued":1}`:                       "unknown",
	} {
		w := withPlaybook(t, `{"id":"POST /pay","response":{"contentType":"application/json","shape":{"success":"boolean"}}}`)
		w.serve = func(r abi.Request) abi.Answer {
			answer := pageAt(r, body)
			if body[0] == '{' {
				answer.Headers = map[string]string{"content-type": "application/json"}
			}
			return answer
		}
		w.replayed(`{"endpoint":"POST /pay","allowWrite":true}`).want(t, "outcome", `"`+want+`"`)
	}
}
