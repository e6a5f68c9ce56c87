package replay

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// Written is what became of one write.
type Written struct {
	Key string `json:"key"`
	// Row is the record's in the flow's input.
	Row      int    `json:"row,omitzero"`
	Outcome  string `json:"outcome"`
	Evidence string `json:"evidence,omitempty"`
}

// Place is the address of the call's record: its form's page, or else its own URL. It lacks what differs each time,
// such as a token.
func (c *Call) Place() string {
	u, err := weburl.Parse(c.Request.URL)
	if err == nil && c.args.Form != "" {
		u, err = u.Join(c.args.Form)
	}
	if err != nil {
		return c.Endpoint.Path
	}
	if c.args.Form+c.args.URL == "" {
		u.Query = "" // it holds values
	}
	return strings.TrimSuffix(strings.TrimPrefix(effect.Request{URL: u}.Link(), u.Origin()), "?")
}

// Digest stands for text in the journal, which holds no values.
func Digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// Key makes text fit to name a record in the journal. Texts that differ give keys that differ.
func Key(text string) string {
	key := prose.Line(redact.Text(text), abi.MaxKeyBytes-len(" #0123456789abcdef"))
	if key != text || key == "" {
		key = strings.TrimSpace(key + " #" + Digest(text))
	}
	return key
}

// ask puts requests to the user, in as many messages as they need.
func (cl *Client) ask(requests []abi.Request) error {
	const partRequests, partBytes = 200, 512 << 10
	for {
		count, size := 1, len(abi.Encode(&requests[0]))
		for ; count < min(len(requests), partRequests); count++ {
			size += len(abi.Encode(&requests[count]))
			if size > partBytes {
				break
			}
		}
		part := abi.Command{
			Name: abi.CommandApprove, Requests: requests[:count], Partial: cl.Partial, More: count < len(requests),
		}
		if _, err := cl.Run(part); err != nil || !part.More {
			return err
		}
		requests = requests[count:]
	}
}

// Plan puts the keys of the writes that are about to be sent into the host's journal, if it keeps one.
func (cl *Client) Plan(flow string, keys []string) error {
	if cl.Job == nil {
		return nil
	}
	_, err := cl.Run(abi.Command{Name: abi.CommandPlan, Flow: flow, Keys: keys})
	return err
}

// Write sends a planned write, and says what became of it, also where it fails.
func (cl *Client) Write(c *Call, key string) (*Reply, Written, error) {
	cl.key = key
	reply, err := cl.Send(c)
	cl.key = ""
	written := Written{Key: key, Outcome: Unknown}
	if err == nil {
		written.Outcome, written.Evidence = reply.Outcome, reply.Evidence
	} else {
		written.Evidence = prose.Line(fault.From(err).Message, 200)
	}
	switch {
	case IsCollision(err):
		written.Outcome = abi.WriteNotSent
	case err != nil && fault.From(err).Reason == "form-rejected":
		written.Outcome = Failed
	}
	if cl.Job != nil {
		settled, failure := cl.Run(abi.Command{Name: abi.CommandOutcome, Key: key, Outcome: written.Outcome})
		if failure == nil {
			written.Outcome = settled.Outcome
		}
	}
	return reply, written, err
}

// SendAlone sends a call that is a job of its own, if it writes.
func (cl *Client) SendAlone(c *Call) (*Reply, error) {
	if c.IsRead {
		return cl.Send(c)
	}
	key := Key(c.Place())
	if err := cl.Plan("", []string{key}); err != nil {
		return nil, err
	}
	reply, _, err := cl.Write(c, key)
	return reply, err
}

// IsCollision reports whether a write was not sent because someone has changed its record since the question.
func IsCollision(err error) bool { return err != nil && fault.From(err).Reason == "record-changed" }
