package site_test

import (
	"strings"
	"testing"

	"airlock/guest/internal/site"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.MARKERsignature"

func TestReplayAndFlowMaskTheSameThings(t *testing.T) {
	text := func(mediaType, body string) abi.Answer {
		return abi.Answer{Status: 200, Headers: typed(mediaType), Body: body}
	}
	for name, answer := range map[string]abi.Answer{
		"JSON":            jsonAnswer(200, `[{"user":"ann","password":"MARKER","psk":"MARKER","otp_seed":"MARKER","note":"`+jwt+`"}]`),
		"CSV":             text("text/csv", "user,password\r\nann,MARKER\r\nbo,\"MARKER,\nMARKER\"\r\n"),
		"other names":     text("text/csv", "user,psk,otp_seed,PIN,密码\nann,MARKER,MARKER,MARKER,MARKER\n"),
		"a long CSV":      text("text/csv", "\ufeff\"API key\",user\n"+strings.Repeat("MARKER,ann\n", 2000)),
		"under a title":   text("text/plain", "Accounts\nuser;team;Password\nann;a;MARKER\nbo;b;MARKER"),
		"tabs, by look":   text("text/plain", "user\tkey\nann\tMARKERa8Xk29fLq0Zp7Tw3\nbo\tPROJ-1\n"),
		"a sheet's cells": {Status: 200},
	} {
		t.Run(name, func(t *testing.T) {
			w := withPlaybook(t)
			w.serve = func(r abi.Request) abi.Answer {
				switch {
				case answer.Body != "":
					return answer
				case r.Convert.Rows:
					return abi.Answer{Status: 200, Converted: &abi.Converted{Text: "user,password\nann,MARKER\n"}}
				}
				return abi.Answer{Status: 200, Converted: &abi.Converted{Text: "| user | password |\n|---|---|\n| ann \\| a | MARKER |\n"}}
			}
			results := []result{w.replayed(`{"url":"/a"}`), w.replayed(`{"url":"/a","find":"ann"}`), w.flow(`{"steps":[{"url":"/a"}]}`)}
			if name != "JSON" {
				results = append(results, w.flow(`{"save":"csv","steps":[{"url":"/a","extract":"rows"}]}`))
			}
			for _, got := range results {
				mustHave(t, got.text, "ann", "[redacted]")
				mustLack(t, got.text+got.String()+w.saved.String(), "MARKER")
			}
		})
	}
}

func TestTextThatOnlyMentionsAPasswordIsSpared(t *testing.T) {
	for _, body := range []string{"id,subject\n1,password\n2,printer\n", "Reset password\nOpen the menu.\nChoose Save.\n"} {
		w := withPlaybook(t)
		w.serve = func(abi.Request) abi.Answer { return abi.Answer{Status: 200, Headers: typed("text/plain"), Body: body} }
		w.replayed(`{"url":"/a"}`).want(t, "excerpt", encode(body))
	}
}

func TestAFlowsStepsSeeOnlyMaskedValues(t *testing.T) {
	w := withPlaybook(t, `{"id":"PUT /b","body":{"kind":"json"}}`)
	w.answers(`[{"password":"MARKER"}]`)
	w.flow(`{"steps":[{"url":"/a","where":{"password":{"contains":"MARK"}}}]}`).want(t, "count", "0")
	w.fails(site.Flow, `{"allowWrite":true,"steps":[{"as":"a","url":"/a"},{"endpoint":"PUT /b","body":{"x":"{{a.password}}"}}]}`,
		fault.InvalidArgs, "real secret")
}

func TestACursorThatLooksSecretStillTurnsThePage(t *testing.T) {
	w := withPlaybook(t)
	w.serve = func(r abi.Request) abi.Answer {
		if strings.Contains(r.URL, jwt) {
			return jsonAnswer(200, `{"items":[2]}`)
		}
		return jsonAnswer(200, `{"items":[1],"next":"/a?after=`+jwt+`"}`)
	}
	w.flow(`{"steps":[{"url":"/a","paginate":true}]}`).want(t, "items", "[1,2]")
}

func TestAFormsSecretsAreNeitherShownNorSentMasked(t *testing.T) {
	w := tracker(t, editEndpoint+`,"formPages":["/issues/{id}/edit"]}`)
	form := &w.liveForms["/issues/7/edit"][1]
	form.Controls = append(form.Controls, abi.Control{Name: "api_key", Type: "hidden", Value: "MARKER"},
		abi.Control{Name: "signer", Type: "select", Options: []abi.Option{{Value: jwt, Label: "Main"}}})
	w.fails(site.Replay, edit(`"body":{"api_key":"x"}`), fault.InvalidArgs, `api_key "[redacted]"`)
	w.fails(site.Replay, edit(`"body":{"signer":"Main"}`), fault.InvalidArgs, "masked", "Nothing was sent")
}
