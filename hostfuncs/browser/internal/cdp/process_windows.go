package cdp

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// passPipes lets the browser inherit the pipes' handles, which keep their values there. In a group
// of its own, the browser is spared the console's Ctrl-C, which would lose recent cookies.
func passPipes(command *exec.Cmd, input, output *os.File) error {
	handles := []syscall.Handle{syscall.Handle(input.Fd()), syscall.Handle(output.Fd())}
	for _, handle := range handles {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT,
			syscall.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
	}
	command.Args = append(command.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]))
	command.SysProcAttr = &syscall.SysProcAttr{
		AdditionalInheritedHandles: handles, CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP,
	}
	return nil
}

func kill(process *os.Process) { _ = process.Kill() }
