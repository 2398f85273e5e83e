"""What IPython's magics, and those of Colab and Databricks, do with the text that they are given."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These run their argument in the user's namespace. Each comes with its options that take a value.
RUN_PYTHON = {
    "capture": "",
    "debug": "b",
    "lprun": "fmTDu",
    "memit": "rtic",
    "mprun": "fT",
    "prun": "lsTD",
    "pyspark": "",
    "time": "",
    "timeit": "nrpv",
}

# The body of such a cell is not Python, or does not run in the kernel.
FOREIGN_CELLS = _words("""
    ! bash bigquery cmd configure cython cypher dot file fortran gremlin html HTML javascript js julia kql
    latex markdown md mermaid node octave perl powershell pypy python python2 python3 R read_sql ruby sas
    scala script sh shell skip sparksql sql SQL stata svg SVG sx system writefile
""")

# Databricks chooses a cell's language with a single percent sign.
LANGUAGES = _words("fs md md-sandbox r scala sh sql")

# In a cell of one line, these need no percent sign.
AUTOMAGICS = _words("""
    aimport alias alias_magic autoawait autocall autoindent automagic autoreload autosave bookmark cat cd
    clear cls code_wrap colors conda config connect_info copy cp ddir debug dhist dirs doctest_mode echo
    ed edit env gui hist history killbgscripts ldir less lf lk ll load load_ext loadpy logoff logon
    logstart logstate logstop ls lsmagic lx macro magic mamba man matplotlib micromamba mkdir more mv
    notebook page pastebin pdb pdef pdoc pfile pinfo pinfo2 pip popd pprint precision prun psearch psource
    pushd pwd pycat pylab qtconsole quickref recall rehashx reload_ext ren rep rerun reset reset_selective
    rm rmdir run save sc set_env store sx system tb tensorboard tensorflow_version time timeit unalias
    unload_ext uv who who_ls whos xdel xmode
""")
