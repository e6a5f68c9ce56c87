package tools

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"airlock/host/internal/call"
	"airlock/host/internal/waiting"
	"airlock/host/settings"
	"airlock/hostfuncs/browser"
	"airlock/shared/fault"
)

// Ways says which of the ways to ask a client's calls may use. They are tried in this order.
type Ways struct{ Client, Window, Terminal bool }

// WaysFor applies the approvals setting to a client.
func WaysFor(setting string, clientAsks bool) Ways {
	fallsBack := setting == settings.ApprovalsAuto && !clientAsks
	return Ways{
		Client:   clientAsks && (setting == settings.ApprovalsAuto || setting == settings.ApprovalsClient),
		Window:   fallsBack || setting == settings.ApprovalsWindow,
		Terminal: fallsBack || setting == settings.ApprovalsTerminal,
	}
}

// user returns the ways in which a request's user can be asked.
func (b *Toolbox) user(request Request) call.User {
	if request.Client == "" {
		return call.User{Ask: request.Ask}
	}
	ways, user := WaysFor(b.Router.Settings.Approvals, request.Ask != nil), call.User{Client: request.Client}
	b.clientNoted.Do(func() { b.noteClient(request.Client, ways) })
	if ways.Client {
		user.Ask = request.Ask
	}
	if ways.Window {
		user.Window = b.askInWindow
	}
	if ways.Terminal {
		user.Waiting = waiting.In(b.driver.Home)
	}
	return user
}

// askInWindow shows one question at a time, so that no click for one lands on another.
func (b *Toolbox) askInWindow(ctx context.Context, sheet any) (yes bool, err error) {
	select {
	case b.window <- struct{}{}:
		defer func() { <-b.window }()
		return b.driver.Browser.Ask(ctx, sheet)
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
}

// Client is what the doctor cannot see from a shell: a client gives its server other variables and settings.
type Client struct {
	Name string
	Ways Ways
	// NoWindow says why no window can open, if one is wanted.
	NoWindow string
}

// NewClient describes a client of this process.
func NewClient(name string, ways Ways, s *settings.Settings) Client {
	client := Client{Name: name, Ways: ways}
	if ways.Window {
		if _, err := browser.FindForQuestions(s.ChromePath); err != nil {
			client.NoWindow = fault.From(err).Message
		}
	}
	return client
}

func clientFile(home string) string { return filepath.Join(home, "airlock", "client.json") }

func (b *Toolbox) noteClient(name string, ways Ways) {
	// It is only advice, so no call fails for it.
	text, _ := json.Marshal(NewClient(name, ways, b.Router.Settings))
	_ = os.MkdirAll(filepath.Dir(clientFile(b.driver.Home)), 0o700)
	_ = os.WriteFile(clientFile(b.driver.Home), text, 0o600)
}

// LastClient returns the client that last began to make calls under home.
func LastClient(home string) (client Client, found bool) {
	text, err := os.ReadFile(clientFile(home))
	found = err == nil && json.Unmarshal(text, &client) == nil
	return client, found
}
