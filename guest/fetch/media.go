package fetch

import (
	"mime"
	"strings"

	"airlock/shared/fault"
	"airlock/shared/weburl"
)

type mediaType struct {
	// header is the Content-Type as sent, made safe to show.
	header  string
	essence string
	charset string
}

func parseMediaType(header string) mediaType {
	header = strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return -1
		}
		return r
	}, header[:min(len(header), 200)])
	// Some servers send the header's value twice, joined by a comma.
	first, _, _ := strings.Cut(header, ",")
	essence, _, _ := strings.Cut(first, ";")
	_, parameters, _ := mime.ParseMediaType(first) // the type stands even if a parameter is malformed
	return mediaType{header: header, essence: strings.ToLower(strings.TrimSpace(essence)), charset: parameters["charset"]}
}

func (m mediaType) isHTML() bool {
	return m.essence == "text/html" || m.essence == "application/xhtml+xml"
}

func (m mediaType) isXML() bool {
	return strings.HasSuffix(m.essence, "/xml") || strings.HasSuffix(m.essence, "+xml")
}

func (m mediaType) isText() bool {
	switch m.essence {
	case "application/json", "application/x-ndjson", "application/jsonl", "application/javascript",
		"application/x-javascript", "application/ecmascript", "application/yaml", "application/x-yaml":
		return true
	}
	return strings.HasPrefix(m.essence, "text/") || m.isXML() || strings.HasSuffix(m.essence, "+json") || strings.HasSuffix(m.essence, "+yaml")
}

func (m mediaType) refusal(u *weburl.URL) error {
	what := "no content type"
	if m.essence != "" {
		what = "the content type " + m.essence
	}
	return fault.New(fault.UnsupportedType, "content-type", "%s answered with %s", u.Origin(), what).
		Fix("Only text, HTML, JSON, XML, JavaScript and YAML are returned. Look for an HTML or text version of it.")
}
