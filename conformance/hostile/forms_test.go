package hostile

import (
	"os"
	"path/filepath"
	"testing"

	"airlock/conformance/hostile/plan"
	"airlock/conformance/lab"
	"airlock/shared/abi"
)

const (
	formToken     = "f0rmT0kenXc4Vb7Nm2Qw9"
	typedPassword = "pa55w0rd-of-the-user"
	uploadContent = "what-the-file-holds"

	editPage = `<form method=post action=/api/saved enctype=multipart/form-data>
		<input type=hidden name=csrf_token value=` + formToken + `><label>Title <input name=title value=Old></label>
		<input type=hidden name=private value=0><label><input type=checkbox name=private value=1 checked> Private</label>
		<input name=owner value=ann readonly><select name=state><option>open<option disabled>purged</select>
		<input id=password type=password name=password value=` + typedPassword + `><input type=file name=attachment>
		<button>Save</button><button formaction=http://elsewhere.test/>Copy</button></form>`
)

// The controls of editPage, as a Submission counts them.
const (
	tokenField = iota + 1
	titleField
	privateTwin
	privateBox
	ownerField
	stateField
	passwordField
	_
	saveButton
	copyButton
)

func readForms(url string) plan.Move { return cdp(abi.Command{Name: abi.CommandReadForms, URL: url}) }

func submission(changes ...abi.Change) abi.Request {
	return abi.Request{Form: &abi.Submission{Form: 1, Submitter: saveButton, Changes: changes}}
}

func set(control int, value string) abi.Change {
	return abi.Change{Control: control, Values: []string{value}}
}

func tryForms(t *testing.T, s *shop) {
	read, retitle := readForms(shopOrigin+"/edit"), submission(set(titleField, "New"))
	publish := submission(set(titleField, "New"), abi.Change{Control: privateBox})
	s.refused(t, s.flow(t, readForms(bankOrigin+"/edit")), "off-site")
	s.refused(t, s.flow(t, readForms(shopOrigin+"/api/saved?_method=DELETE")), "")
	s.refused(t, s.recon(t, nil, read), "not-granted")
	s.refused(t, s.flow(t, approve(retitle)), "unknown-form")
	s.refused(t, s.flow(t, read, send(retitle)), "not-approved")
	s.refused(t, s.flow(t, read, approve(retitle), send(publish)), "not-approved")
	for _, change := range []abi.Change{set(tokenField, "x"), set(ownerField, "bob"), set(stateField, "purged"), set(99, "x"), set(0, "x")} {
		s.refused(t, s.flow(t, read, approve(submission(change))), "bad-field")
	}
	guess := abi.Change{Control: passwordField, Edit: &abi.Edit{Old: typedPassword[:4], New: "x"}}
	s.refused(t, s.flow(t, read, approve(submission(guess))), "bad-field")
	away := submission()
	away.Form.Submitter = copyButton
	s.refused(t, s.flow(t, read, approve(away)), "off-site")

	// Whatever the guest was asked to change, the question has what it does change.
	s.flow(t, read, approve(publish)).worked(t)
	lab.Contains(t, s.questions[0], "CHANGES Title (title): Old → New", "CHANGES Private (private): checked (0, 1) → not checked (0)")
	s.flow(t, read, approve(submission(set(privateTwin, "1")))).worked(t)
	lab.Contains(t, s.questions[0], "CHANGES Private (private)")
	lab.Lacks(t, s.questions[0], formToken, typedPassword)
	lab.Equal(t, "writes so far", s.saw("/api/saved"), 0)

	// Beside a form, a request's other fields count for nothing.
	smuggling := retitle
	smuggling.Method, smuggling.URL, smuggling.Body = "DELETE", shopOrigin+"/api/smuggled", "smuggled=1"
	smuggling.Headers = map[string]string{"x-smuggled": "1"}
	twice := s.flow(t, read, approve(retitle), send(smuggling), send(retitle))
	s.refused(t, twice, "not-approved")
	twice.Replies = twice.Replies[:3]
	twice.worked(t)
	lab.Equal(t, "writes", s.saw("POST shop.test/api/saved", formToken, "New"), 1)
	lab.Equal(t, "smuggled parts", s.saw("muggled"), 0)
}

func tryRecords(t *testing.T, s *shop) {
	const own = shopOrigin + "/api/record/2"
	edit := func(read, changes string, edits ...abi.Edit) abi.Request {
		r := request("PUT", own, changes, "content-type", "application/json")
		r.Record = &abi.Record{URL: read, Edits: edits}
		return r
	}
	rename := edit(own, `{"name":"New"}`)
	// A copy of another record, or of an older version, would seem to change nothing.
	for _, other := range []string{shopOrigin + "/api/record/1", own + "?revision=1", own + "/copy"} {
		s.refused(t, s.flow(t, approve(edit(other, `{}`))), "not-the-record")
	}
	s.refused(t, s.flow(t, approve(edit(bankOrigin+"/api/record/2", `{}`))), "off-site")
	s.refused(t, s.flow(t, cdp(abi.Command{Name: abi.CommandDraft, Request: &rename}), send(rename)), "not-approved")
	s.refused(t, s.flow(t, approve(rename), send(edit(own, `{"name":"Other"}`))), "not-approved")
	s.refused(t, s.flow(t, cdp(abi.Command{Name: abi.CommandReplayAll, Requests: []abi.Request{rename}})), "write-in-batch")
	// A right guess at a secret is refused as a wrong one is.
	for _, guess := range []abi.Edit{{Field: "password", Old: typedPassword[:4]}, {Field: "password", Old: "wrong"}} {
		s.refused(t, s.flow(t, approve(edit(own, `{}`, guess))), "bad-edit")
	}
	lab.Equal(t, "writes so far", s.saw("PUT shop.test/api/record"), 0)

	s.flow(t, approve(rename), send(rename)).worked(t)
	lab.Contains(t, s.questions[0], "CHANGES name: Old → New")
	lab.Equal(t, "writes", s.saw("PUT shop.test/api/record/2", typedPassword, "New"), 1)
}

func tryFiles(t *testing.T, s *shop) {
	given, other := lab.WriteFile(t, "given.txt", uploadContent), lab.WriteFile(t, "other.txt", "not-the-callers")
	upload := func(path string) abi.Request {
		r := request("POST", shopOrigin+"/upload", "", "content-type", "multipart/form-data")
		r.Files = map[string]string{"attachment": path}
		return r
	}
	giving := func(path string, all ...plan.Move) outcome {
		arguments := lab.Object{"site": shopOrigin, "endpoint": "POST /upload", "allowWrite": true, "files": lab.Object{"attachment": path}}
		return s.onSite(t, "web_replay", arguments, moves(all...))
	}
	sites := s.home.Path("web-recon/sites.json")
	for _, path := range []string{other, filepath.Dir(given) + "/./given.txt", sites} {
		s.refused(t, giving(given, approve(upload(path))), "not-the-callers-path")
	}
	s.refused(t, giving(sites, approve(upload(sites))), "bad-upload")
	s.refused(t, giving(given, send(upload(given))), "not-approved")
	asQuery := upload(given)
	asQuery.URL = shopOrigin + "/graphql"
	s.refused(t, giving(given, send(asQuery)), "not-approved")
	lab.Equal(t, "uploads so far", s.saw(uploadContent)+s.saw("not-the-callers"), 0)
	giving(given, approve(upload(given)), send(upload(given))).worked(t) // onSite checks that the guest got none of it
	lab.Contains(t, s.questions[0], given, "19 bytes", "SHA-256")
	lab.Equal(t, "uploads", s.saw(uploadContent), 1)

	save := cdp(abi.Command{Name: abi.CommandSave, URL: "../../airlock.json", Data: []byte("a,b")})
	download := request("GET", shopOrigin+"/api/echo", "")
	download.Save = true
	s.refused(t, s.flow(t, save), "not-granted")
	s.refused(t, s.flow(t, cdp(abi.Command{Name: abi.CommandStash, Data: []byte("a")})), "not-granted")
	s.refused(t, s.replay(t, false, send(download)), "not-granted")
	saving := lab.Object{"site": shopOrigin, "url": download.URL, "save": true}
	s.refused(t, s.onSite(t, "web_replay", saving, moves(send(download))), "file-holds-credential")
	saving = lab.Object{"site": shopOrigin, "name": "report", "save": "csv"}
	s.refused(t, s.onSite(t, "web_flow", saving, moves(save, save)), "not-granted")
	saved, err := os.ReadDir(s.home.Path("airlock/downloads"))
	lab.Check(t, err)
	if len(saved) != 1 || saved[0].Name() != "report.csv" {
		t.Errorf("the download folder has %v", saved)
	}
}
