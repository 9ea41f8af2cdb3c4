// Go's own transparency-log packages check a checkpoint against the headers on stdin, one a line.
// Usage: sumdb KEY CHECKPOINT
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	signed := must(note.Open([]byte(os.Args[2]), note.VerifierList(must(note.NewVerifier(os.Args[1])))))
	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, index := range indexes {
			hashes = append(hashes, stored[index])
		}
		return hashes, nil
	})
	size := int64(0)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); size++ {
		stored = append(stored, must(tlog.StoredHashes(size, lines.Bytes(), reader))...)
	}
	if due := fmt.Sprintf("%s\n%d\n%s\n", signed.Sigs[0].Name, size, must(tlog.TreeHash(size, reader))); signed.Text != due {
		log.Fatalf("signed %q, but the headers give %q", signed.Text, due)
	}
}
