package inspect

import (
	"fmt"

	"airlock/host/internal/tools"
	"airlock/host/settings"
)

// askingFinding says how the last client asks its user, or else how any client would.
func askingFinding(s *settings.Settings, home string) Finding {
	found := Finding{Part: "approvals", State: StateOK}
	client, isKnown := tools.LastClient(home)
	if isKnown {
		found.Detail = fmt.Sprintf("when the last client, %.60q, made a call, it was set to ask %s",
			client.Name, howItAsks(client))
	} else {
		client = tools.NewClient("", tools.WaysFor(s.Approvals, false), s)
		found.Detail = fmt.Sprintf("%s; a client with forms asks %s, and any other %s", s.Approvals,
			howItAsks(tools.NewClient("", tools.WaysFor(s.Approvals, true), s)), howItAsks(client))
	}
	hasWindow := client.Ways.Window && client.NoWindow == ""
	if !client.Ways.Client && !hasWindow && !client.Ways.Terminal {
		found.State, found.Fix = StateWarning, "Set approvals: auto, which always has a way to ask."
	}
	return found
}

func howItAsks(client tools.Client) string {
	how := "nobody"
	switch {
	case client.Ways.Client:
		return "in its own form"
	case client.Ways.Window && client.NoWindow == "":
		return "in Airlock's window"
	case client.Ways.Terminal:
		how = "at a terminal, through `airlock approve`"
	}
	if client.NoWindow != "" {
		how += " (no window: " + client.NoWindow + ")"
	}
	return how
}
