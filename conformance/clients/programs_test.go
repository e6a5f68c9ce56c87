//go:build clients

package clients_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

const (
	prompt     = "Follow the script."
	toolPrefix = "mcp__airlock__"
)

// documented returns the first block of a language under a heading of docs/clients.md.
func documented(t *testing.T, heading, language string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(lab.Root(t), "docs/clients.md"))
	lab.Check(t, err)
	_, section, _ := strings.Cut(string(page), "\n## "+heading+"\n")
	_, block, found := strings.Cut(section, "```"+language+"\n")
	if !found {
		t.Fatalf("docs/clients.md has no %s under %s", language, heading)
	}
	block, _, _ = strings.Cut(block, "```")
	return block
}

type claude struct{}

func (claude) prepare(t *testing.T, dir, modelURL string) (command, env []string) {
	program := installed(t, "@anthropic-ai/claude-code-linux-*/claude")
	env = []string{
		"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"ENABLE_TOOL_SEARCH=false", // or the model sees a tool's arguments only once it has searched for it
		"IS_SANDBOX=1",             // which is true of the lab, and lets root use the mode below
	}
	add := lab.Command(t, program, strings.Fields(documented(t, "Claude Code", "sh"))[1:]...)
	add.Dir, add.Env = dir, append([]string{"HOME=" + dir}, env...)
	if output, err := add.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return []string{program, "--print", prompt, "--permission-mode", "bypassPermissions"}, env
}

func (claude) read(t *testing.T, body []byte) *view {
	var request struct {
		Tools []struct {
			Name   string
			Schema lab.Object `json:"input_schema"`
		}
		Messages []struct{ Content json.RawMessage }
	}
	if err := json.Unmarshal(body, &request); err != nil {
		t.Error(err)
	}
	if len(request.Tools) == 0 {
		return nil
	}
	v := &view{schemas: map[string]lab.Object{}, results: map[string]string{}}
	for _, tool := range request.Tools {
		if name, ours := strings.CutPrefix(tool.Name, toolPrefix); ours {
			v.schemas[name] = tool.Schema
		}
	}
	for _, message := range request.Messages {
		var blocks []struct {
			ID      string `json:"tool_use_id"`
			Content json.RawMessage
		}
		_ = json.Unmarshal(message.Content, &blocks) // plain text holds no result
		for _, block := range blocks {
			v.results[block.ID] = text(block.Content)
		}
	}
	return v
}

func (c claude) callEvents(id, tool, arguments string) []lab.Object {
	return c.message(id, "tool_use",
		lab.Object{"type": "tool_use", "id": id, "name": toolPrefix + tool, "input": lab.Object{}},
		lab.Object{"type": "input_json_delta", "partial_json": arguments})
}

func (c claude) endEvents() []lab.Object {
	return c.message("end", "end_turn", lab.Object{"type": "text", "text": ""}, lab.Object{"type": "text_delta", "text": "Done."})
}

func (claude) message(id, stopReason string, block, delta lab.Object) []lab.Object {
	usage := lab.Object{"input_tokens": 1, "output_tokens": 1}
	return []lab.Object{
		{"type": "message_start", "message": lab.Object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": lab.Object{"stop_reason": stopReason}, "usage": usage},
		{"type": "message_stop"},
	}
}

type codex struct{}

const codexModel = `model = "scripted"
model_provider = "lab"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.lab = {name = "lab", base_url = "%s/v1", wire_api = "responses"}
`

func (codex) prepare(t *testing.T, dir, modelURL string) (command, env []string) {
	lab.Check(t, os.Mkdir(filepath.Join(dir, ".codex"), 0o700))
	config := fmt.Sprintf(codexModel, modelURL) + documented(t, "Codex", "toml")
	lab.Check(t, os.WriteFile(filepath.Join(dir, ".codex/config.toml"), []byte(config), 0o600))
	program := installed(t, "@openai/codex-linux-*/vendor/*/bin/codex")
	return []string{program, "exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox", prompt}, nil
}

const codexNamespace = "mcp__airlock"

func (codex) read(t *testing.T, body []byte) *view {
	var request struct {
		Tools []struct {
			Name  string
			Tools []struct {
				Name       string
				Parameters lab.Object
			}
		}
		Input []struct {
			ID     string `json:"call_id"`
			Output json.RawMessage
		}
	}
	if err := json.Unmarshal(body, &request); err != nil {
		t.Error(err)
	}
	v := &view{schemas: map[string]lab.Object{}, results: map[string]string{}}
	for _, namespace := range request.Tools {
		for _, tool := range namespace.Tools {
			if namespace.Name == codexNamespace {
				v.schemas[tool.Name] = tool.Parameters
			}
		}
	}
	for _, item := range request.Input {
		v.results[item.ID] = text(item.Output)
	}
	return v
}

func (c codex) callEvents(id, tool, arguments string) []lab.Object {
	return c.response(lab.Object{"type": "function_call", "call_id": id, "namespace": codexNamespace, "name": tool, "arguments": arguments})
}

func (c codex) endEvents() []lab.Object {
	return c.response(lab.Object{"type": "message", "role": "assistant", "content": []lab.Object{{"type": "output_text", "text": "Done."}}})
}

func (codex) response(item lab.Object) []lab.Object {
	return []lab.Object{
		{"type": "response.created", "response": lab.Object{"id": "scripted"}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": lab.Object{"id": "scripted"}},
	}
}
