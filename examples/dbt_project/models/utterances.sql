-- The demo's test set, which is generated speech.
select * from read_csv('../demo/utterances.csv')
