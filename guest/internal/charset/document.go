package charset

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// prescanBytes is how far browsers look for a declaration before they parse.
const prescanBytes = 1024

// fromHTML prefers a real meta tag. The prescan of browsers also takes one that stands in a script or a style.
func fromHTML(data []byte) encoding.Encoding {
	if enc := fromMeta(data, false); enc != nil {
		return enc
	}
	if enc := fromMeta(data[:min(len(data), prescanBytes)], true); enc != nil {
		return enc
	}
	return fromXMLDeclaration(data)
}

// fromMeta finds the first meta tag that names an encoding. Browsers honour one anywhere in the
// page, while x/net's charset package reads 1,024 bytes and cannot tell its default from a declaration.
func fromMeta(data []byte, insideScripts bool) encoding.Encoding {
	tokens := html.NewTokenizer(bytes.NewReader(data))
	for read, last := 0, lastMention(data); read <= last; read += len(tokens.Raw()) {
		switch tokens.Next() {
		case html.ErrorToken:
			return nil
		case html.StartTagToken, html.SelfClosingTagToken:
			if insideScripts {
				tokens.NextIsNotRawText()
			}
			if name, _ := tokens.TagName(); string(name) == "meta" {
				if enc := fromAttributes(tokens); enc != nil {
					return enc
				}
			}
		}
	}
	return nil
}

// lastMention spares tokenizing the part of a page where the word "charset" no longer occurs.
func lastMention(data []byte) int {
	const word = "charset"
	for i := len(data) - len(word); i >= 0; i-- {
		if data[i]|0x20 == 'c' && data[i+1]|0x20 == 'h' && bytes.EqualFold(data[i:i+len(word)], []byte(word)) {
			return i
		}
	}
	return -1
}

func fromAttributes(tokens *html.Tokenizer) encoding.Encoding {
	attributes := map[string]string{}
	for more := true; more; {
		var key, value []byte
		key, value, more = tokens.TagAttr()
		if _, repeated := attributes[string(key)]; !repeated {
			attributes[string(key)] = string(value)
		}
	}
	if enc := inDocument(attributes["charset"]); enc != nil {
		return enc
	}
	if strings.EqualFold(attributes["http-equiv"], "content-type") {
		return inDocument(valueOf("charset", attributes["content"]))
	}
	return nil
}

func fromXMLDeclaration(data []byte) encoding.Encoding {
	declaration, _, _ := bytes.Cut(bytes.TrimSpace(data[:min(len(data), prescanBytes)]), []byte(">"))
	if !bytes.HasPrefix(declaration, []byte("<?xml")) {
		return nil
	}
	return inDocument(valueOf("encoding", string(declaration)))
}

// valueOf extracts key=value from text, by the HTML standard's rule for a meta tag's content.
func valueOf(key, text string) string {
	const space = " \t\n\f\r"
	for rest, found := strings.ToLower(text), true; found; {
		_, rest, found = strings.Cut(rest, key)
		value, assigned := strings.CutPrefix(strings.TrimLeft(rest, space), "=")
		value = strings.TrimLeft(value, space)
		if !assigned || value == "" {
			continue
		}
		if quote := value[:1]; quote == `"` || quote == "'" {
			if quoted, _, closed := strings.Cut(value[1:], quote); closed {
				return quoted
			}
			return ""
		}
		return value[:strings.IndexAny(value+";", space+";")]
	}
	return ""
}

// inDocument looks up a label that was read as ASCII, which shows that the document is not UTF-16.
func inDocument(label string) encoding.Encoding {
	enc := lookup(label)
	if enc == nil {
		return nil
	}
	switch name, _ := htmlindex.Name(enc); name {
	case "utf-16le", "utf-16be":
		return lookup("utf-8")
	case "x-user-defined":
		return lookup("windows-1252")
	}
	return enc
}
