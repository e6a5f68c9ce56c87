//go:build unix

package cdp

import (
	"os"
	"os/exec"
	"syscall"
)

// passPipes makes the pipes descriptors 3 and 4. In a group of its own, the browser is spared the
// terminal's Ctrl-C, which would lose recent cookies.
func passPipes(command *exec.Cmd, input, output *os.File) error {
	command.ExtraFiles = []*os.File{input, output}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return nil
}

func kill(process *os.Process) { _ = syscall.Kill(-process.Pid, syscall.SIGKILL) }
