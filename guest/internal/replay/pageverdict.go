package replay

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/infer"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

// JudgePage says what became of the writes that one record's steps caused on a page. loaded and now are that page
// before and after the steps, and hasChanged says that the last step changed its words.
func JudgePage(writes []abi.Exchange, loaded, now *extract.Page, hasChanged bool) (outcome, evidence string) {
	before, after := loaded.Messages(), now.Messages()
	successes, errors := added(before.Successes, after.Successes), added(before.Errors, after.Errors)
	sent := slices.DeleteFunc(slices.Clone(writes), func(x abi.Exchange) bool { return x.Outcome != abi.OutcomeSent })
	switch {
	case len(sent) == 0 && len(errors) > 0:
		return abi.WriteNotSent, "the steps sent nothing, and the page says " + quote(errors)
	case len(sent) == 0:
		return abi.WriteNotSent, "the steps sent nothing"
	}
	for _, x := range sent {
		if outcome, evidence := JudgeExchange(x); outcome != Done {
			return outcome, evidence
		}
	}
	last := sent[len(sent)-1]
	isRedirect := last.Status/100 == 3
	// On the page that a redirect leads to, a red word may be any record's; only an alert is about this write.
	if isRedirect {
		errors = added(before.Alerts, after.Alerts)
	}
	switch {
	case now.AsksForSignIn():
		return Unknown, "the page then asked for a sign-in"
	case len(errors) > 0 && len(successes) > 0:
		return Unknown, "the page says both " + quote(successes) + " and " + quote(errors)
	case len(errors) > 0:
		return Failed, "the page says " + quote(errors)
	case len(successes) > 0:
		return Done, "the page says " + quote(successes)
	case isRedirect:
		return Done, "it was answered with a redirect"
	case last.Method == effect.MethodSocket && !hasChanged:
		return Unknown, "the page showed no answer to its message"
	case last.Method == effect.MethodSocket:
		return Done, "the page changed in answer, and shows no error"
	case last.Type == "Document" && isFormAgain(last, now) &&
		!saysSaved(strings.Join(added(loaded.Lines(), now.Lines()), "\n")):
		return Unknown, "the site answered with the form again, and no clear sign that it was accepted"
	}
	return Done, fmt.Sprintf("status %d, with no sign of a refusal", last.Status)
}

// JudgeExchange says what the answer to a page's write shows by itself.
func JudgeExchange(x abi.Exchange) (outcome, evidence string) {
	answer, _ := tree.Parse(x.Response)
	sent, _ := tree.Parse(x.Body)
	switch refusal := refusalIn(answer, sent); {
	case x.Method == effect.MethodSocket:
	case x.Status == 0:
		return Unknown, "it got no answer"
	case x.Status >= 500:
		return Unknown, fmt.Sprint("status ", x.Status)
	case x.Status >= 400 || infer.IsFailure(answer):
		return Failed, strings.TrimSpace(fmt.Sprintf("status %d %s", x.Status, prose.Line(x.Response, 200)))
	case refusal != "":
		return Failed, "the answer has " + refusal
	}
	return Done, ""
}

// isFormAgain reports whether the page has most of the fields that a form has just sent.
func isFormAgain(x abi.Exchange, now *extract.Page) bool {
	fields, _ := url.ParseQuery(x.Body) // what can be read of it is enough
	again := 0
	for name := range fields {
		if now.HasField(name) {
			again++
		}
	}
	return 2*again > len(fields)
}
