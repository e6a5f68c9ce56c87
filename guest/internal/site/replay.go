package site

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"airlock/guest/internal/infer"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/reading"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// The bounds of a replay's result, in bytes.
const (
	excerptSize = 6000
	shapeSize   = 1500
)

type replayArgs struct {
	replay.Args `json:",embed"`
	Endpoint    string `json:"endpoint"`
	Add         bool   `json:"add"`
	Select      string `json:"select"`
	Find        string `json:"find"`
	Offset      *int   `json:"offset"`
	Save        bool   `json:"save"`
	AllowWrite  bool   `json:"allowWrite"`
}

type replayResult struct {
	Status         int    `json:"status"`
	CredentialMode string `json:"credentialMode"`
	// URL is where a redirect led.
	URL         string         `json:"url,omitempty"`
	ContentType string         `json:"contentType"`
	Size        int            `json:"size"`
	Shape       *tree.Value    `json:"shape"`
	Excerpt     string         `json:"excerpt"`
	Truncated   bool           `json:"truncated"`
	NextOffset  int            `json:"nextOffset,omitzero"`
	File        *abi.SavedFile `json:"file,omitzero"`
	// Outcome and Evidence are a write's.
	Outcome  string `json:"outcome,omitempty"`
	Evidence string `json:"evidence,omitempty"`
	// Failure is the error that an answer holds behind a status of success.
	Failure string   `json:"failure,omitempty"`
	Changes []string `json:"changes,omitempty"`
	Stale   string   `json:"stale,omitempty"`
	Notes   []string `json:"notes,omitempty"`
}

func newClient(in abi.SiteInput, browser Browser, allowWrite bool) *replay.Client {
	return &replay.Client{
		Run: maskingBrowser{browser}.Call, Site: in.Site, Now: in.Now, AllowWrite: allowWrite, Job: in.Job,
	}
}

// Replay calls one endpoint, or gets one URL, from a page of the site.
func Replay(in abi.SiteInput, browser Browser) (abi.Output, error) {
	args, p, err := open[replayArgs](in)
	if err != nil {
		return abi.Output{}, err
	}
	var added []*playbook.Endpoint
	endpoint, err := replay.Target(p, args.Endpoint, args.Args)
	if args.Add && fault.Is(err, fault.EndpointNotFound) {
		endpoint, err = replay.NewEndpoint(p, args.Endpoint, args.Args)
		added = append(added, endpoint)
	}
	selection, pathError := tree.ParsePath(args.Select)
	if err := cmp.Or(err, pathError); err != nil {
		return abi.Output{}, orNoPlaybook(in, err)
	}
	client := newClient(in, browser, args.AllowWrite)
	view := replayView{args: args, room: in.MaxResultBytes}
	if err := view.send(client, p, endpoint); err != nil {
		return abi.Output{}, err
	}
	view.describe()
	out := storeReplayed(in, p, client, added...)
	if err := view.show(selection); err != nil {
		return out, err
	}
	return answer(out, view.text(), view.replayResult)
}

// send builds the request, has it approved if it is a write, and sends it.
func (v *replayView) send(client *replay.Client, p *playbook.Playbook, endpoint *playbook.Endpoint) (err error) {
	v.call, err = client.Build(p, endpoint, v.args.Args)
	switch {
	case err != nil:
	case v.call.NeedsApproval && v.args.Offset != nil && *v.args.Offset > 0:
		err = invalid("offset-on-write", "offset would send the write again").Fix("Read the record with a GET instead.")
	case v.args.Save:
		v.call.Request.Save = true
	case !v.call.NeedsApproval: // a document that cannot be read must not look like a write that failed
		err = v.call.ReadDocuments(false)
	}
	if err == nil {
		err = client.Approve(v.call)
	}
	if err == nil {
		v.reply, err = client.SendAlone(v.call)
	}
	if client.TakeForWrites(err, v.call) {
		if err := client.Approve(v.call); err != nil {
			return err
		}
		v.reply, err = client.Send(v.call)
	}
	return err
}

// replayView makes the result of a reply.
type replayView struct {
	replayResult
	args  replayArgs
	call  *replay.Call
	reply *replay.Reply
	// room bounds the whole text, unless it is zero.
	room int
}

func (v *replayView) note(applies bool, sentence string) {
	if applies && sentence != "" {
		v.Notes = append(v.Notes, sentence)
	}
}

// describe says all but the content.
func (v *replayView) describe() {
	r := v.reply
	v.replayResult = replayResult{
		Status: r.Status, CredentialMode: r.CredentialMode, ContentType: r.MediaType, Size: r.Size, File: r.File,
		Changes: r.Changes, Stale: replay.Gone(v.call, r), Truncated: r.IsCut() || r.Unread() != "",
		Outcome: r.Outcome, Evidence: r.Evidence,
	}
	if r.Redirected {
		v.URL = r.URL
	}
	if r.Status/100 == 2 && !r.Worked() {
		v.Failure = r.Complaint()
	}
	v.note(v.Stale != "", "Marked stale: "+v.Stale+". Run web_recon again to find what replaced it.")
	v.note(v.Stale == "" && (r.Status == 404 || r.Status == 410),
		"Either nothing matches these values, or the endpoint is gone.")
	v.note(v.Failure != "" && infer.IsFailure(r.JSON), "The call failed: the answer holds errors and no data.")
	v.note(r.PartialFailure() != "", "Part of the call failed: "+r.PartialFailure())
	v.note(r.Cut, "The answer is longer than maxResponseBytes, and only its start was read; save gets all of it.")
	v.note(!r.Cut && r.IsCut(),
		"The JSON breaks off or has too many values, and only its start was read; save gets all of it.")
	v.note(v.args.Save && r.File == nil,
		"Nothing was saved: the answer is a failure, or a page that a redirect led to.")
	v.note(r.File != nil && r.MediaType == "text/html", "The saved file is a web page.")
	v.note(r.File != nil, v.call.OmittedNote())
	v.note(v.call.LacksToken, "Its form's token was left out. If the request needs it and only reads, name the "+
		"endpoint in readEndpoints of web_site_authorize.")
	v.note(r.Binary && !v.args.Save, "save keeps it as a file.")
	v.note(true, r.Unread())
	v.note(true, r.CharsetNote())
	v.Notes = append(v.Notes, r.Notes...)
}

// excerptRoom is what the rest of the text leaves of the client's limit.
func (v *replayView) excerptRoom() int {
	const least = 300
	if v.room == 0 {
		return excerptSize
	}
	return max(min(excerptSize, v.room-len(v.text())-reading.NoteBytes), least)
}

func (v *replayView) show(selection tree.Path) error {
	r := v.reply
	content := r.JSON
	if selected := selection.Select(content); selected != nil {
		content = selected
	} else if len(selection) > 0 {
		missing := invalid("select-missed", "select %.200q matches nothing in the answer", v.args.Select).
			Fix("%s", strings.TrimSpace(selection.Nearest(content)+"\n"+listLine("The shape has changed", r.Changes)))
		// The answer to a write cannot be asked for again, and a failure's answer says why it failed.
		if v.call.IsRead && r.Worked() && content != nil {
			return missing
		}
		v.note(true, missing.Message+", so here is all of it.")
	}
	switch {
	case content != nil:
		return v.showJSON(content)
	case r.File != nil:
		v.Shape = tree.Text("file")
		return nil
	}
	return v.showText()
}

func (v *replayView) showJSON(content *tree.Value) error {
	notation, _ := cmp.Or(shape.Of(content).Notation(), tree.Text("any")).Excerpt(min(shapeSize, v.excerptRoom()/4))
	v.Shape, _ = tree.Parse(notation)
	if v.args.Find != "" || v.args.Offset != nil {
		return v.showPart(reading.Document{Text: content.Lines()}, v.args.Offset)
	}
	var shortened bool
	v.Excerpt, shortened = content.Excerpt(v.excerptRoom())
	if !shortened {
		return nil
	}
	v.Truncated, v.Excerpt = true, ""
	v.note(true, "Shape: "+v.Shape.String())
	v.note(!v.call.NeedsApproval,
		"Shortened; select reaches the rest, as in items[20:40] or items[].name, and so do find and offset 0.")
	v.note(v.call.NeedsApproval, "Shortened. Do not send the write again for the rest; read the record instead.")
	v.Excerpt, _ = content.Excerpt(v.excerptRoom())
	return nil
}

func (v *replayView) showText() error {
	r := v.reply
	text, kind := r.Text(), "text"
	switch {
	case r.Binary:
		kind = "binary"
	case r.IsHTML() || r.Converted != nil:
		kind = "markdown"
	case strings.TrimSpace(text) == "":
		kind = "empty"
		v.note(v.call.IsRead && r.Size > 0, "The answer is only white space.")
	}
	v.Shape = tree.Text(kind)
	if v.call.NeedsApproval && v.args.Find == "" {
		v.showAfterWrite(text)
		return nil
	}
	offset := v.args.Offset
	if r.IsHTML() && r.Status >= 400 && offset == nil && v.args.Find == "" {
		const errorPageSize = 1000
		var whole bool
		v.Excerpt, whole = r.Gist(min(errorPageSize, v.excerptRoom()))
		v.Truncated = v.Truncated || !whole
		v.note(!whole, "Shortened; offset 0 gives all of it.")
		return nil
	}
	if room := v.excerptRoom(); offset == nil && v.args.Find == "" && len(text) > room {
		// Menus can fill all the room that there is.
		if start := r.ContentStart(text); start > room/3 {
			offset, v.Truncated = new(utf8.RuneCountInString(text[:start])), true
			v.note(true, "This starts at the main content; offset 0 gives what stands before it.")
		}
	}
	return v.showPart(reading.Document{Text: text, Markdown: kind == "markdown"}, offset)
}

// showAfterWrite gives no offset, since calling again would write again.
func (v *replayView) showAfterWrite(text string) {
	const receiptSize = 1500
	room := v.excerptRoom()
	if v.call.IsForm() && v.URL != "" {
		room = min(room, receiptSize)
	}
	v.Excerpt = text
	if len(text) <= room {
		return
	}
	v.Truncated = true
	confirmation := v.reply.Confirmation()
	v.note(confirmation != "", "The page says: "+confirmation)
	v.note(v.URL != "", "Shortened; web_replay with the url above reads all of that page.")
	v.note(v.URL == "",
		"Shortened. Next time, save keeps all of such an answer; do not send a change again only for that.")
	v.Excerpt, _ = v.reply.Gist(min(room, v.excerptRoom()))
}

func (v *replayView) showPart(document reading.Document, offset *int) error {
	request := reading.Request{
		Find: v.args.Find, Offset: offset, MaxBytes: v.excerptRoom(), Call: "web_replay with the same arguments",
	}
	if v.call.NeedsApproval {
		request.Call = "web_replay with that page's url, not the write"
	}
	if request.Find != "" {
		request.MaxChars = reading.FindChars - reading.NoteBytes
	}
	part, err := reading.Read(document, request)
	v.Excerpt, v.NextOffset, v.Truncated = part.Body, part.NextOffset, v.Truncated || part.Truncated
	v.note(true, strings.TrimSpace(part.Contents))
	v.Notes = append(v.Notes, part.Notes...)
	return err
}

func (v *replayView) text() string {
	text := fmt.Sprintf("[%d] %s (credentials: %s, %d bytes)\n", v.Status, prose.Line(v.call.Endpoint.ID, 300),
		v.CredentialMode, v.Size)
	if v.Outcome != "" {
		text += "Outcome: " + v.Outcome + " (" + v.Evidence + ")\n"
	}
	if v.URL != "" {
		text += "Led to " + prose.Line(v.URL, 300) + "\n"
	}
	text += savedLine(v.File) + prose.Section("The shape has changed:", v.Changes, 1000)
	for _, note := range v.Notes {
		text += note + "\n"
	}
	return text + v.Excerpt
}

func savedLine(file *abi.SavedFile) string {
	if file == nil {
		return ""
	}
	return fmt.Sprintf("Saved as %s (%d bytes, SHA-256 %s)\n", file.Path, file.Bytes, file.SHA256)
}
