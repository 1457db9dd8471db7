FROM run_history.run_states JOIN run_history.provenance USING (run_number)
