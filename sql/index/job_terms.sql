-- One row per job and term in it. A word in both the title and the description has two rows.
select job_no, term_no, emphasis * idf as weight from job_words join terms using (term)
