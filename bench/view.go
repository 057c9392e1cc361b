package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
)

// showGene starts the explorer, fetches one gene's values in all cells as its page would, and stops it.
func showGene(ctx context.Context, command *exec.Cmd, gene string) error {
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address, token, ok := strings.Cut(strings.TrimSpace(lines.Text()), "#token="); ok {
			err = errors.Join(fetchGene(ctx, address, token, gene), command.Process.Signal(os.Interrupt))
		}
	}
	return errors.Join(err, command.Wait())
}

func fetchGene(ctx context.Context, address, token, gene string) error {
	query := strings.NewReader(fmt.Sprintf(`{"modality": "rna", "name": %q}`, gene))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address+"api/feature", query)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err = io.Copy(io.Discard, response.Body); err == nil && response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return err
}
