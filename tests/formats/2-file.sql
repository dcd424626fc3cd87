PRAGMA application_id = 1481067595;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE events (id INTEGER PRIMARY KEY, time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, event TEXT NOT NULL);
INSERT INTO "events" VALUES(1,'2027-01-02 17:28:41','{"type":"Started","seed":0,"classes":[],"labels":{"type":"dict","items":[[0,"a"],[1,"b"]]},"n_rows":4,"fingerprint":"bb67eb9e440d6d49b016abf610fa7c86ba4250d53c38e75c93222493c0849dd0","source":{"type":"Source","path":"t.csv","columns":{"type":"dict","items":[["colour","category"],["size","number"],["y","label"]]},"model":null,"model_digest":"","as_pandas_reads":false,"updates":[],"embedder":null,"network":false},"crc32":1247467018}');
INSERT INTO "events" VALUES(2,'2027-01-02 17:28:41','{"type":"Told","feedback":[{"type":"Label","row":2,"label":"a"},{"type":"RuleLabel","rule":{"type":"Rule","conditions":[{"type":"Condition","feature":"colour","operator":"is","value":"red","or_missing":false}],"among":null},"label":"a"}],"author":null,"change":0.5,"key":null,"crc32":4247973649}');
INSERT INTO "events" VALUES(3,'2027-01-02 17:28:41','{"type":"Grown","n_rows":6,"fingerprint":"a5bdc2db49dfa7b0d155a27b4b08cdaa7bd386ded88200e0104d3385239be083","labels":{"type":"dict","items":[[5,"b"]]},"crc32":1598364969}');
COMMIT;
