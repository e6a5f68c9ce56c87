package browser

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/effect"
	"airlock/shared/weburl"
)

const (
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
)

// paused is a request, or its response, that the browser holds until it gets a verdict.
type paused struct {
	conn *cdp.Conn

	id, frame, kind string
	// Request has a multipart form's body URL-encoded. rawBody is as the page gave it.
	effect.Request
	rawBody string
	// unreadable says that the body is not all here as text, as with a file.
	unreadable bool

	// answered marks the response stage. There status is zero if no response came.
	answered bool
	status   int
	// response has lower-case names, and repeated headers on lines of their own.
	response map[string]string
}

func (p *paused) decode(params json.RawMessage) (err error) {
	var event struct {
		RequestID, FrameID, ResourceType, ResponseErrorReason string
		Request                                               struct {
			URL, Method     string
			Headers         map[string]string
			HasPostData     bool
			PostDataEntries []struct{ Bytes []byte }
		}
		ResponseStatusCode int
		ResponseHeaders    []struct{ Name, Value string }
	}
	err = json.Unmarshal(params, &event)
	p.id, p.frame, p.kind = event.RequestID, event.FrameID, event.ResourceType
	if err != nil {
		return err
	}
	p.Method, p.Headers, p.response = event.Request.Method, map[string]string{}, map[string]string{}
	for name, value := range event.Request.Headers {
		p.Headers[strings.ToLower(name)] = value
	}
	var body []byte
	p.unreadable = event.Request.HasPostData && len(event.Request.PostDataEntries) == 0
	for _, entry := range event.Request.PostDataEntries {
		body, p.unreadable = append(body, entry.Bytes...), p.unreadable || entry.Bytes == nil
	}
	if p.unreadable = p.unreadable || !utf8.Valid(body); !p.unreadable {
		p.rawBody, p.Body = string(body), string(body)
	}
	if p.MediaType() == multipartType {
		p.Body, p.Headers["content-type"] = encodeMultipart(body, p.Headers["content-type"]), multipartType
	}

	p.answered, p.status = event.ResponseStatusCode != 0 || event.ResponseErrorReason != "", event.ResponseStatusCode
	for _, header := range event.ResponseHeaders {
		name := strings.ToLower(header.Name)
		p.response[name] = strings.TrimPrefix(p.response[name]+"\n"+header.Value, "\n")
	}
	if p.response[gate.FailureHeader] != "" {
		p.status = 0
	}
	p.URL, err = weburl.Parse(event.Request.URL)
	return err
}

func encodeMultipart(body []byte, contentType string) string {
	_, parameters, _ := mime.ParseMediaType(contentType)
	fields := url.Values{}
	for reader := multipart.NewReader(bytes.NewReader(body), parameters["boundary"]); ; {
		part, err := reader.NextPart()
		if err != nil {
			return fields.Encode()
		}
		var value []byte
		if part.FileName() == "" {
			value, _ = io.ReadAll(part) // a broken part ends the loop
		}
		fields.Add(part.FormName(), string(value))
	}
}

// dropLongBody frees what is no longer needed once the request has its verdict.
func (p *paused) dropLongBody() {
	if len(p.rawBody) > maxRequestBody || len(p.Body) > maxRequestBody {
		p.Body, p.rawBody = "", ""
	}
}

// isPreflight reports whether this is Chrome's own CORS question. Pages cannot set its header.
func (p *paused) isPreflight() bool {
	return p.Method == http.MethodOptions && p.Headers["access-control-request-method"] != ""
}

func (p *paused) resume() { p.conn.Post("", "Fetch.continueRequest", cdp.Params{"requestId": p.id}) }

// follow sends the request and pauses it again at its response.
func (p *paused) follow() {
	p.conn.Post("", "Fetch.continueRequest", cdp.Params{"requestId": p.id, "interceptResponse": true})
}

// fail aborts, which unlike other failures leaves a navigating page where it is.
func (p *paused) fail() {
	p.conn.Post("", "Fetch.failRequest", cdp.Params{"requestId": p.id, "errorReason": "Aborted"})
}

// fulfil answers in the server's place. headers alternates names and values.
func (p *paused) fulfil(status int, body string, headers ...string) {
	var list []cdp.Params
	for i := 0; i < len(headers); i += 2 {
		list = append(list, cdp.Params{"name": headers[i], "value": headers[i+1]})
	}
	p.conn.Post("", "Fetch.fulfillRequest", cdp.Params{"requestId": p.id, "responseCode": status, "responseHeaders": list, "body": []byte(body)})
}

// hold keeps a write from leaving. A script gets an answer that it can read, because offline-first
// apps queue a write that met a network error, and send it at their next load.
func (p *paused) hold() {
	if p.kind == "Document" {
		p.fail()
		return
	}
	p.fulfil(400, `{"error":"held back by Airlock"}`, "content-type", "application/json",
		"access-control-allow-origin", p.Headers["origin"], "access-control-allow-credentials", "true")
}

// shownResponse is the part of the response's headers that a guest may see.
func (p *paused) shownResponse(s *secrets) map[string]string {
	shown := map[string]string{}
	for _, name := range []string{"content-type", "content-length", "cache-control", "etag", "last-modified", "accept-ranges", "link"} {
		if value, ok := p.response[name]; ok {
			shown[name] = s.scrub(strings.ReplaceAll(value, "\n", ", "))
		}
	}
	return shown
}

// reserved reports whether a header is the browser's to set, or could send a request elsewhere, or
// slice an answer so finely that a secret in it goes unrecognised.
func reserved(name string) bool {
	switch name {
	case "accept-charset", "accept-encoding", "accept-language", "connection", "content-length", "content-encoding", "cookie", "cookie2",
		"date", "dnt", "expect", "forwarded", "host", "keep-alive", "origin", "priority", "range", "if-range", "referer", "set-cookie", "te",
		"trailer", "transfer-encoding", "upgrade", "upgrade-insecure-requests", "user-agent", "via", "x-original-url", "x-rewrite-url":
		return true
	}
	return strings.HasPrefix(name, "sec-") || strings.HasPrefix(name, "proxy-") || strings.HasPrefix(name, "x-forwarded-") || strings.HasPrefix(name, "access-control-")
}
