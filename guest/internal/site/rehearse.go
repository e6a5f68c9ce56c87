package site

import (
	"airlock/shared/abi"
)

// Rehearse makes a replay without the host, so that a later call finds its JSON codecs built.
func Rehearse() (abi.Output, error) {
	const file = `{"format":"airlock-playbook","version":1,"site":"https://example.com","notes":["a"],
		"tokens":[{"origin":"https://example.com","in":"header","name":"a","source":{"kind":"cookie","path":["a"]}}],
		"endpoints":[{"id":"GET /a","query":["a"],"params":[{"name":"a","in":"query","default":"1"}],
		"headers":{"a":"b"},"tokens":[{"in":"header","name":"a"}],"body":{"kind":"json"},
		"response":{"shape":{"a":"integer"}},"paging":{"kind":"page"}}],
		"controls":[{"role":"button"}],"flows":[{"name":"a","steps":[]}]}`
	return Replay(abi.SiteInput{
		Site: abi.Site{Origin: "https://example.com"}, Args: `{"endpoint":"GET /a","query":{}}`,
		Playbook: abi.File{Content: []byte(file)}, Now: "2000-01-01T00:00:00Z",
	}, rehearsal{})
}

type rehearsal struct{}

func (rehearsal) Call(abi.Command) (*abi.Result, error) {
	const body = `{"a":1,"items":[{"id":1,"name":"Ann Lee","url":"https://example.com/a?b=c","token":null}]}`
	headers := map[string]string{"content-type": "application/json"}
	return &abi.Result{Answer: &abi.Answer{Status: 200, Headers: headers, Body: body}}, nil
}

func (rehearsal) Events(int) (*abi.Events, error) { return &abi.Events{}, nil }
