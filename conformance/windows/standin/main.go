// Command standin takes the place of msedge.exe. It notes its arguments and what it hears in standin.log beside
// itself, locks its profile, answers one command, and ends at the next as a browser that crashed.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	fmt.Fprintln(os.Stderr, "the stand-in ends here", run())
	os.Exit(3)
}

func run() error {
	log, err := os.Create(filepath.Join(filepath.Dir(os.Args[0]), "standin.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	arguments := strings.Join(os.Args[1:], "\n")
	fmt.Fprintln(log, arguments)

	_, profile, _ := strings.Cut(arguments, "--user-data-dir=")
	profile, _, _ = strings.Cut(profile, "\n")
	lock, err := os.Create(filepath.Join(profile, "lockfile"))
	if err != nil {
		return err
	}
	defer lock.Close()

	var in, out uintptr
	_, handles, _ := strings.Cut(arguments, "--remote-debugging-io-pipes=")
	if _, err := fmt.Sscanf(handles, "%d,%d", &in, &out); err != nil {
		return err
	}
	commands := bufio.NewReader(os.NewFile(in, "commands"))
	var command struct {
		ID     int
		Method string
	}
	hear := func() error {
		message, err := commands.ReadString(0)
		err = errors.Join(err, json.Unmarshal([]byte(strings.TrimSuffix(message, "\x00")), &command))
		if err == nil {
			fmt.Fprintln(log, "heard", command.Method)
		}
		return err
	}
	if err := hear(); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(os.NewFile(out, "answers"), `{"id":%d,"result":{}}`+"\x00", command.ID); err != nil {
		return err
	}
	fmt.Fprintln(log, "answered")
	return hear()
}
