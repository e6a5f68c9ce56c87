package browser

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// content is an answer's body, decoded.
type content struct {
	text string
	// charset is empty where none was declared or given, and the text was read as UTF-8.
	charset string
	spots   []credentials.Spot
	// raw and head are the answer as it came.
	raw  []byte
	head map[string]string
}

// read completes the answer, and has the secrets that it brings masked.
func (s *replaySession) read(
	ctx context.Context, reply chrome.Reply, r *abi.Request, answer *abi.Answer,
) (got content, err error) {
	head := reply.Head
	if head.Paused == nil || reply.Body == nil && !reply.IsPaused {
		answer.Failed = true
		return got, nil
	}
	defer reply.Close()
	for name, value := range head.Response {
		got.spots = append(got.spots,
			credentials.Spot{TokenSource: abi.TokenSource{Kind: abi.SourceHandshake, Key: name}, Value: value})
	}
	credentials.Hide(s.vault, got.spots, s.site.Tokens)
	name, isPage := fileName(head), strings.Contains(head.ResponseType(), "html")
	answer.Status, answer.Headers, answer.FileName = head.Status, headersForGuest(head), name
	answer.BasicAuth = head.Status == http.StatusUnauthorized &&
		strings.Contains(strings.ToLower(head.Response["www-authenticate"]), "basic")
	if r.Save && head.Status/100 == 2 && (!isPage || isAttachment(head)) {
		return got, s.saveAnswer(ctx, reply, cmp.Or(name, pathName(head)), answer)
	}

	limit, wanted := s.browser.config.MaxResponseBytes, s.browser.config.MaxResponseBytes
	mayConvert := r.Convert != nil && s.grant.Files.Convert != nil && head.Status/100 == 2
	if mayConvert && abi.MayBeDocument(head.ResponseType()) {
		wanted = max(limit, s.grant.Files.MaxDocumentBytes)
	}
	var body []byte
	if reply.Body == nil {
		body, err = head.Take(ctx, wanted)
	} else {
		body, err = io.ReadAll(io.LimitReader(reply.Body, int64(wanted)+1))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		*answer = abi.Answer{
			URL: answer.URL, Redirected: answer.Redirected, MissingTokens: answer.MissingTokens, Failed: true,
		}
		return got, nil
	} else if err != nil {
		return got, err
	}
	if kind, ok := abi.DocumentTypeOf(head.ResponseType(), cmp.Or(name, head.URL.Path), body); mayConvert &&
		ok && !kind.Text {
		return got, s.convert(ctx, *r.Convert, kind.Name, body, answer)
	}

	answer.Size, answer.Cut = min(len(body), limit), len(body) > limit
	got.text, got.charset = decode(body[:answer.Size], head.Response["content-type"], r.Charset)
	got.raw, got.head = body, head.Response
	answer.Binary = isBinary(head.ResponseType(), got.text)
	if answer.Binary {
		return got, nil
	}
	if isPage && got.text != "" {
		found, err := s.spotsIn(ctx, map[string]any{"html": got.text, "page": head.URL.String(), "keys": []string{}})
		if err != nil {
			return got, err
		}
		got.spots = append(got.spots, found...)
	}
	if answer.Cut {
		got.text = strings.TrimSuffix(got.text, "\uFFFD") // half a character
	}
	answer.Body = got.text
	if r.Save && isPage && head.Status/100 == 2 && !answer.Redirected {
		// Only now are the page's own tokens known.
		reply.Body = io.MultiReader(bytes.NewReader(body), cmp.Or(reply.Body, io.Reader(http.NoBody)))
		answer.Body = ""
		err = s.saveAnswer(ctx, reply, pathName(head), answer)
	}
	return got, err
}

// decode takes the charset from the bytes' mark, the header or the page, then from the caller. It never guesses.
func decode(body []byte, contentType, given string) (text, name string) {
	// The library would guess from bytes over 127, and look for a <meta> in any type.
	start := bytes.Clone(body[:min(len(body), 1024)])
	for i := range start {
		if i > 2 && (start[i] >= utf8.RuneSelf || !strings.Contains(contentType, "html")) {
			start[i] = ' '
		}
	}
	encoding, name, _ := charset.DetermineEncoding(start, contentType)
	if encoding == charmap.Windows1252 { // its default; a declared one comes wrapped
		encoding, name = charset.Lookup(given)
	}
	if encoding != nil && name != "utf-8" {
		body, _ = encoding.NewDecoder().Bytes(body) // it replaces what it cannot read
	}
	return strings.TrimPrefix(strings.ToValidUTF8(string(body), "\uFFFD"), "\uFEFF"), name
}

var (
	textTypes   = regexp.MustCompile(`^text/|[/+-](nd)?json|[/+]xml$|javascript|yaml|urlencoded|graphql|csv`)
	binaryTypes = regexp.MustCompile(`^(image|audio|video|font)/|pdf|zip`)
)

func isBinary(mediaType, text string) bool {
	return text != "" && !textTypes.MatchString(mediaType) &&
		(binaryTypes.MatchString(mediaType) || strings.ContainsAny(text, "\x00\uFFFD"))
}

func isAttachment(head chrome.Response) bool {
	return strings.HasPrefix(strings.ToLower(head.Response["content-disposition"]), "attachment")
}

func fileName(head chrome.Response) string {
	_, parameters, _ := mime.ParseMediaType(head.Response["content-disposition"])
	return parameters["filename"]
}

func pathName(head chrome.Response) string {
	name := path.Base(head.URL.Path)
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	extensions, _ := mime.ExtensionsByType(head.ResponseType())
	usual := "." + strings.Replace(path.Base(head.ResponseType()), "plain", "txt", 1)
	switch {
	case path.Ext(name) != "":
	case slices.Contains(extensions, usual):
		name += usual
	case len(extensions) == 1:
		name += extensions[0]
	}
	return name
}

func (s *replaySession) saveAnswer(
	ctx context.Context, reply chrome.Reply, name string, answer *abi.Answer,
) (err error) {
	s.grant.Files.SaveAnswer = false
	contentType := reply.Head.Response["content-type"]
	switch {
	case reply.Body != nil:
		answer.File, err = s.save(name, contentType, reply.Body)
	case reply.Head.Kind == "Document":
		answer.File, err = s.downloadAnswer(ctx, reply.Head, name)
	default:
		return fault.New(fault.ProviderError, "script-download",
			"the form was sent by its page's script, whose answer cannot be saved").Fix("Download it with web_page.")
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return brokenDownload(name)
	}
	if err == nil {
		answer.Size = int(answer.File.Bytes)
	}
	return err
}

// downloadAnswer saves a form's answer. Only as a download does the browser tell whether it came whole.
func (s *replaySession) downloadAnswer(ctx context.Context, head chrome.Response, name string) (*abi.SavedFile, error) {
	s.run.AllowDownloads(s.grant.Files.MaxBytes)
	defer s.run.AllowDownloads(0)
	head.Download()
	for !s.run.Gone() {
		if ended := s.run.TakeDownloads(); len(ended) > 0 {
			ended[0].Name = name
			return s.saveDownload(ended[0], head.Response["content-type"])
		}
		if err := chrome.Sleep(ctx, 5*time.Millisecond); err != nil {
			return nil, err
		}
	}
	return nil, brokenDownload(name)
}

// convert gives the guest a document's text. The converter can reach nothing, and all that it says is masked.
func (s *replaySession) convert(
	ctx context.Context, in abi.ConvertInput, kind string, document []byte, answer *abi.Answer,
) error {
	if limit := s.grant.Files.MaxDocumentBytes; len(document) > max(limit, 0) ||
		len(document) == s.browser.config.MaxResponseBytes+1 {
		return fault.New(fault.TooLarge, abi.ReasonTooLarge, "the document is over the limit of %d bytes", limit).
			Fix("Save it with save: true, or the user can raise the maxDocumentBytes setting.")
	}
	// A limit of the guest's choice could cut a secret in two.
	in.Type, in.URL, in.MaxBytes = kind, s.vault.Scrub(answer.URL), 0
	answer.Size = len(document)
	converted, err := s.grant.Files.Convert(ctx, in, document)
	if fault.Is(err, fault.UnsupportedType) {
		answer.Binary, answer.Unconverted = true, fault.From(err).Message
		return nil
	} else if err != nil {
		return err
	}
	answer.Converted = converted
	return nil
}

// fetchPage GETs a page of the site for the host's own use.
func (s *replaySession) fetchPage(
	ctx context.Context, u *weburl.URL, charset string, omit bool, carries func(abi.Token) bool,
) (*transfer, content, error) {
	c := &transfer{
		out: &outgoing{
			Request: getPage(u), omit: omit, tokens: credentials.HeaderTokens(s.site.Tokens, u.Origin()),
		},
		carries: carries,
	}
	got, err := s.fetch(ctx, c, charset)
	return c, got, err
}

// fetch sends one of the host's own reads.
func (s *replaySession) fetch(ctx context.Context, c *transfer, charset string) (content, error) {
	verdict := s.decide(c.out, gate.Unanswered)
	if verdict.Action != gate.Send || verdict.Permit.IsWrite() { // as with ?_method=DELETE
		return content{}, s.refusal(c.out, verdict)
	}
	if err := s.send(ctx, c, verdict.Permit); err != nil {
		return content{}, err
	}
	reply, err := s.follow(ctx, c)
	if err != nil {
		return content{}, err
	}
	return s.read(ctx, reply, &abi.Request{Charset: charset}, &c.answer)
}
