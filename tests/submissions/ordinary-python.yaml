# None of this is banned.
double: |
  import asyncio, pathlib, shutil, sqlite3, tempfile
  from concurrent.futures import ThreadPoolExecutor
  import helper, provided
  with tempfile.TemporaryDirectory() as folder:
      shutil.copy2("factor.txt", folder)
      factor = int(pathlib.Path(folder, "factor.txt").read_text())
  pathlib.Path("marker").touch()
  sqlite3.connect("data.db").execute("create table t (x)").connection.close()
  asyncio.run(asyncio.sleep(0))
  with ThreadPoolExecutor(16) as pool:
      parts = list(pool.map(helper.same, [number] * factor))
  assert pathlib.Path("marker").exists() and provided.FACTOR == factor
  return sum(parts)
files:
  helper.py: |
    def same(value):
        return value
expect:
  score: 10
