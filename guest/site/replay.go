package site

import (
	"cmp"
	"fmt"
	"strings"

	"airlock/guest/site/infer"
	"airlock/guest/site/prose"
	"airlock/guest/site/redact"
	"airlock/guest/site/replay"
	"airlock/guest/site/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// The bounds of a replay's result, in bytes.
const (
	excerptSize = 6000
	shapeSize   = 1500
)

type replayResult struct {
	Status         int         `json:"status"`
	CredentialMode string      `json:"credentialMode"`
	ContentType    string      `json:"contentType"`
	Size           int         `json:"size"`
	Shape          *tree.Value `json:"shape"`
	Excerpt        string      `json:"excerpt"`
	Truncated      bool        `json:"truncated"`
	Changes        []string    `json:"changes,omitempty"`
	Stale          string      `json:"stale,omitempty"`
}

// Replay calls one endpoint from a page of the site.
func Replay(in abi.SiteInput, browser Browser) (abi.Output, error) {
	var args struct {
		replay.Args `json:",embed"`
		Endpoint    string `json:"endpoint"`
		Select      string `json:"select"`
		AllowWrite  bool   `json:"allowWrite"`
	}
	p, err := openExisting(in, &args)
	if err != nil {
		return abi.Output{}, err
	}
	endpoint, err := p.Find(args.Endpoint)
	if err != nil {
		return abi.Output{}, err
	}
	selection, err := tree.ParsePath(args.Select)
	if err != nil {
		return abi.Output{}, err
	}
	call, err := replay.Build(in.Site, endpoint, args.Args)
	if err != nil {
		return abi.Output{}, err
	}
	session := replay.Session{Browser: browser, Site: in.Site, AllowWrite: args.AllowWrite}
	if err := session.Approve(call); err != nil {
		return abi.Output{}, err
	}
	reply, err := session.Send(call)
	if err != nil {
		return abi.Output{}, err
	}
	stale := replay.Gone(call, reply)
	out := storeOutcomes(in, p, session.Outcomes)

	content, remark := redact.Value(reply.JSON), ""
	if selected := selection.Find(content); selected != nil {
		content = selected
	} else if len(selection) > 0 {
		missing := fault.New(fault.InvalidArgs, "select-missed", "select %.200q matches nothing in the answer", args.Select).
			Fix("%s%s", selection.Nearest(content), strings.TrimRight("\n"+listLine("The shape has changed", reply.Changes), "\n"))
		// The answer to a write cannot be asked for again, and a failure's answer says why it failed.
		if call.IsRead && reply.Worked() && content != nil {
			return out, missing
		}
		remark = missing.Message + ", so here is all of it.\n"
	}
	result := describeReply(reply, content)
	result.Stale = stale
	return answer(out, result.text(endpoint.ID, reply, remark), result)
}

func describeReply(reply *replay.Reply, content *tree.Value) replayResult {
	result := replayResult{Status: reply.Status, CredentialMode: reply.CredentialMode, ContentType: reply.MediaType, Size: reply.Size, Changes: reply.Changes}
	if content != nil {
		notation, _ := cmp.Or(infer.ShapeOf(content, true).Notation(), tree.Text("any")).Excerpt(shapeSize)
		result.Shape, _ = tree.Parse(notation)
		result.Excerpt, result.Truncated = content.Excerpt(excerptSize)
		result.Truncated = result.Truncated || !reply.Whole
		return result
	}
	text, kind := reply.Text(excerptSize), "text"
	switch {
	case reply.Binary:
		kind = "binary"
	case reply.IsHTML():
		kind = "markdown"
	case text == "":
		kind = "empty"
	}
	result.Shape, result.Excerpt, result.Truncated = tree.Text(kind), prose.Clip(text, excerptSize), reply.Cut || len(text) > excerptSize
	return result
}

func (r replayResult) text(id string, reply *replay.Reply, remark string) string {
	text := fmt.Sprintf("[%d] %s (credentials: %s, %d bytes)\n", r.Status, prose.Line(id, 300), r.CredentialMode, r.Size)
	switch {
	case r.Stale != "":
		text += "Marked stale: " + r.Stale + ". Run web_recon again to find what replaced it.\n"
	case r.Status == 404 || r.Status == 410:
		text += "Either nothing matches these values, or the endpoint is gone.\n"
	case r.Status/100 == 2 && !reply.Worked():
		text += "The answer holds errors and no data.\n"
	}
	text += prose.Section("The shape has changed:", r.Changes, 1000) + remark
	if reply.Cut {
		text += "The answer is longer than maxResponseBytes, and only its start was read.\n"
	}
	if r.Truncated && reply.JSON != nil {
		text += "Shape: " + r.Shape.String() + "\nShortened; select reaches the rest, as in items[20:40] or items[].name.\n"
	}
	return text + r.Excerpt
}
